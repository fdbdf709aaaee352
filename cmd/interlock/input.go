package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"interlock/internal/base/config"
	"interlock/internal/base/terminal"
)

// maxInputBytes holds the longest request, even in UTF-16.
const maxInputBytes = 2 << 20

func isTerminal[T any](stream T) bool {
	file, isFile := any(stream).(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

func readText(name string, r io.Reader, limit int64) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if err != nil {
		return "", err
	}
	if int64(len(data)) > limit {
		return "", fmt.Errorf("%s is over %d bytes", name, limit)
	}
	return config.Decode(name, data)
}

// readInput returns all of standard input, trimmed. An interrupt ends the wait.
func (h host) readInput(ctx context.Context, hint string) (string, error) {
	if isTerminal(h.stdin) {
		terminal.Printf(h.stderr, "%s, and then Ctrl-D.", hint)
	}
	return interruptibly(ctx, func() (string, error) { return readText("standard input", h.stdin, maxInputBytes) })
}

// readLine asks a question at the terminal.
func (h host) readLine(ctx context.Context, question string) (string, error) {
	_, _ = io.WriteString(h.stderr, question) // There is nowhere to report a broken terminal.
	return interruptibly(ctx, func() (string, error) {
		lines := bufio.NewScanner(h.stdin)
		lines.Scan()
		return lines.Text(), lines.Err()
	})
}

func interruptibly(ctx context.Context, input func() (string, error)) (string, error) {
	var text string
	read := make(chan error, 1)
	go func() {
		var err error
		text, err = input()
		read <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-read:
		return strings.TrimSpace(text), err
	}
}

// progressBar returns a function to call, from any goroutine, as each of some things is done.
func progressBar(w io.Writer, label string, total int) (done func()) {
	bar := newBar(w, label, total, progressbar.OptionShowCount())
	return func() { _ = bar.Add(1) } // There is nowhere to report a broken terminal.
}

func newBar(w io.Writer, label string, total int, more ...progressbar.Option) *progressbar.ProgressBar {
	return progressbar.NewOptions(total, append(more, progressbar.OptionSetWriter(w), progressbar.OptionSetDescription(label),
		progressbar.OptionSetRenderBlankState(true), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionOnCompletion(func() { terminal.Printf(w, "") }))...)
}
