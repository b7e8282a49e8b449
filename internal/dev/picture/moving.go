package picture

import (
	"fmt"
	"html"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// Step is some lines that appear together, and the time until the next step.
type Step struct {
	Lines []string
	Pause time.Duration
}

// Scene is the steps that fill the screen once. The screen is cleared after it.
type Scene []Step

// Moving draws scenes that play in a loop. A viewer that cannot play them shows the last scene.
func Moving(scenes []Scene) string {
	var total time.Duration
	var columns, rows int
	for _, scene := range scenes {
		total += scene.length()
		rows = max(rows, len(scene.lines()))
		for _, line := range scene.lines() {
			columns = max(columns, ansi.StringWidth(line))
		}
	}

	var svg strings.Builder
	drawFrame(&svg, columns, rows)
	fmt.Fprintf(&svg, "<desc>%s</desc>\n", html.EscapeString(Transcript(scenes)))
	var now time.Duration
	for _, scene := range scenes {
		end := now + scene.length()
		row := 0
		for _, step := range scene {
			openGroup(&svg, now, end, total)
			for _, line := range step.Lines {
				drawLine(&svg, line, row)
				row++
			}
			svg.WriteString("</g>\n")
			now += step.Pause
		}
	}
	return svg.String() + "</svg>\n"
}

// openGroup starts a part of the picture that is visible between two times of each loop.
func openGroup(svg *strings.Builder, from, until, loop time.Duration) {
	opacityAtRest := 0
	if until == loop {
		opacityAtRest = 1
	}
	fmt.Fprintf(svg, `<g opacity="%d"><animate attributeName="opacity" calcMode="discrete" values="0;1;0" keyTimes="0;%.4f;%.4f" dur="%.1fs" repeatCount="indefinite"/>`,
		opacityAtRest, from.Seconds()/loop.Seconds(), until.Seconds()/loop.Seconds(), loop.Seconds())
}

// Transcript returns the text of the scenes, without colours.
func Transcript(scenes []Scene) string {
	var lines []string
	for _, scene := range scenes {
		lines = append(lines, scene.lines()...)
	}
	return ansi.Strip(strings.Join(lines, "\n"))
}

// TranscriptIn returns the Transcript that Moving has put in a picture, for screen readers.
func TranscriptIn(svg string) string {
	_, rest, _ := strings.Cut(svg, "<desc>")
	escaped, _, _ := strings.Cut(rest, "</desc>")
	return html.UnescapeString(escaped)
}

func (s Scene) lines() []string {
	var lines []string
	for _, step := range s {
		lines = append(lines, step.Lines...)
	}
	return lines
}

func (s Scene) length() time.Duration {
	var length time.Duration
	for _, step := range s {
		length += step.Pause
	}
	return length
}
