package reports

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/mqesim/mqesim/scenarios/trace"
)

// JSON writes a result on one line.
func JSON(to io.Writer, result any) error {
	encoder := json.NewEncoder(to)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(result)
}

// jsonList writes an object whose last field is a list. Each item has a line, as suits a file that is committed.
func jsonList[T any](to io.Writer, head any, key string, items iter.Seq[T]) error {
	page, text := NewPage(to, false), new(strings.Builder)
	if err := JSON(text, head); err != nil {
		return err
	}
	lead := fmt.Sprintf("%s,%q:[\n ", strings.TrimSuffix(text.String(), "}\n"), key)
	closing := strings.TrimSpace(lead)
	for item := range items {
		_, _ = page.out.WriteString(lead) // Flush returns the first error.
		if err := JSON(page.out, item); err != nil {
			return err
		}
		lead, closing = ",", ""
	}
	_, _ = page.out.WriteString(closing + "]}\n")
	return page.Flush()
}

// Trace writes JSON Lines of the events that play emits.
func Trace(to io.Writer, play func(emit func(*trace.Event)) error) error {
	out := bufio.NewWriterSize(to, 1<<16)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	if err := play(func(e *trace.Event) { _ = encoder.Encode(e) }); err != nil { // Flush returns the first error.
		return err
	}
	return out.Flush()
}
