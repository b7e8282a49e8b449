package config

import (
	"fmt"
	"strconv"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/yamldoc"
)

// maxSpares keeps a slip of the finger from filling the disk in the background.
const maxSpares = 64

// spares reads a number of checkouts.
func spares(field *int) reader {
	return func(node *yaml.Node) error {
		count, err := strconv.Atoi(yamldoc.Text(node))
		if err != nil || count < 0 || count > maxSpares {
			return fmt.Errorf("expected a whole number from 0 to %d, not %q", maxSpares, node.Value)
		}
		*field = count
		return nil
	}
}
