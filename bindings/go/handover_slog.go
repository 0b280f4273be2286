//go:build go1.21 && !parabiont_nostore

package parabiont

import "log/slog"

// LogValue leaves out item text.
func (v Handover) LogValue() slog.Value { return logWithoutText(v) }
