package redact

import (
	"io"
	"log/slog"
	"strings"
)

// NewLogger makes the logger of every command. It masks each line as it is written, so no caller can forget to.
func NewLogger(out io.Writer, level slog.Leveler) *slog.Logger {
	return slog.New(slog.NewTextHandler(lineMasker{out}, &slog.HandlerOptions{Level: level}))
}

// pageLink has the one secret that the log is meant to carry: the owner's way into the pages.
const pageLink = "/verify?code="

// lineMasker relies on slog writing each line in one piece.
type lineMasker struct{ out io.Writer }

func (m lineMasker) Write(line []byte) (int, error) {
	parts := strings.Split(string(line), pageLink)
	for i := range parts {
		parts[i] = Text(parts[i])
	}
	_, err := io.WriteString(m.out, strings.Join(parts, pageLink))
	return len(line), err
}
