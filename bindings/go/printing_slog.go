//go:build go1.21

package parabiont

import (
	"fmt"
	"log/slog"
)

func logWithoutText(value any) slog.Value {
	var shown []slog.Attr
	eachPrintable(value, func(name string, field any) { shown = append(shown, slog.Any(name, field)) })
	return slog.GroupValue(shown...)
}

// LogValue leaves out item text.
func (v Capsule) LogValue() slog.Value { return logWithoutText(v) }

// LogValue leaves out item text.
func (v Rendering) LogValue() slog.Value { return logWithoutText(v) }

// LogValue leaves out item text, which a JSON handler would find in Items.
func (v Draft) LogValue() slog.Value { return slog.StringValue(fmt.Sprintf("%+v", v)) }

// LogValue leaves out item text, which a JSON handler would find in Held.
func (v Status) LogValue() slog.Value { return slog.StringValue(fmt.Sprintf("%+v", v)) }
