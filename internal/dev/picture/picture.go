// Package picture draws what a terminal has shown as SVG, for the README and the manual.
//
// Start reading at Still and Moving. A line may have the escape codes that aw prints: one colour or style at a time.
package picture

import (
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// The measures of a picture, in pixels.
const (
	cellWidth  = 9
	cellHeight = 20
	margin     = 16
)

const (
	background = "#1c2128"
	plainInk   = "#cdd9e5"
	// reversed is the escape code that swaps ink and background.
	reversed = "7"
)

var (
	// inks has the colour for each escape code.
	inks = map[string]string{
		"": plainInk, "1": "#ffffff", "2": "#8b98a5", reversed: background,
		"31": "#ff7b72", "32": "#7ee787", "33": "#e3b341", "36": "#56d4dd",
	}
	// styledRun matches text in one style, and captures the style's code.
	styledRun = regexp.MustCompile("\x1b\\[(\\d+)m([^\x1b]*)\x1b\\[0?m|[^\x1b]+")
	word      = regexp.MustCompile(`\S+`)
)

// Still draws a screen that is so many columns wide.
func Still(screen []string, columns int) string {
	var svg strings.Builder
	drawFrame(&svg, columns, len(screen))
	for row, line := range screen {
		drawLine(&svg, line, row)
		svg.WriteString("\n")
	}
	return svg.String() + "</svg>\n"
}

func drawFrame(svg *strings.Builder, columns, rows int) {
	fmt.Fprintf(svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="15">`,
		columns*cellWidth+2*margin, rows*cellHeight+2*margin)
	fmt.Fprintf(svg, "\n"+`<rect width="100%%" height="100%%" rx="8" fill="%s"/>`+"\n", background)
}

func drawLine(svg *strings.Builder, line string, row int) {
	x := margin
	for _, run := range styledRun.FindAllStringSubmatch(line, -1) {
		text := ansi.Strip(run[0])
		drawRun(svg, text, run[1], x, margin+row*cellHeight)
		x += ansi.StringWidth(text) * cellWidth
	}
}

// drawRun places each word by itself, so that the columns line up in any font.
func drawRun(svg *strings.Builder, text, style string, x, y int) {
	if style == reversed {
		fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`, x, y, ansi.StringWidth(text)*cellWidth, cellHeight, plainInk)
	}
	for _, span := range word.FindAllStringIndex(text, -1) {
		before, content := text[:span[0]], text[span[0]:span[1]]
		fmt.Fprintf(svg, `<text x="%d" y="%d" textLength="%d" fill="%s">%s</text>`,
			x+ansi.StringWidth(before)*cellWidth, y+cellHeight*3/4, ansi.StringWidth(content)*cellWidth, inks[style], html.EscapeString(content))
	}
}
