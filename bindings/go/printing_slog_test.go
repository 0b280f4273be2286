//go:build go1.21

package parabiont_test

import (
	"log/slog"
	"strings"
	"testing"
)

func TestLoggingLeavesOutItemText(t *testing.T) {
	for _, value := range holdersOfText() {
		var log strings.Builder
		slog.New(slog.NewJSONHandler(&log, nil)).Info("seen", "value", value)
		if strings.Contains(log.String(), private) || !strings.Contains(log.String(), "shown") {
			t.Errorf("%T was logged as %s", value, &log)
		}
	}
}
