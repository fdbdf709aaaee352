package model

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// withoutCode blanks Markdown's code spans and closed fences, and keeps every other byte in its place.
func withoutCode(text string) string {
	prose := []byte(text)
	blank := func(from, to int) { copy(prose[from:], strings.Repeat("`", to-from)) }
	at, fence, fenceAt := 0, "", 0
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		marks := fenceOf(trimmed)
		switch {
		case fence == "" && marks != "":
			fence, fenceAt = marks, at
		case fence == "":
			for _, span := range codeSpans(line) {
				blank(at+span[0], at+span[1])
			}
		case trimmed == marks && strings.HasPrefix(marks, fence):
			blank(fenceAt, at+len(line))
			fence = ""
		}
		at += len(line)
	}
	return string(prose)
}

// fenceOf returns the marks with which a line opens or closes a fence, if it does.
func fenceOf(line string) string {
	info := strings.TrimLeft(line, "`~")
	marks := line[:len(line)-len(info)]
	if len(marks) < 3 || strings.Contains(info, "`") {
		return ""
	}
	return marks
}

// codeSpans pairs each run of backticks in a line with the next run of its length.
func codeSpans(line string) (spans [][2]int) {
	start, width := 0, 0
	for i := 0; i < len(line); i++ {
		run := len(line[i:]) - len(strings.TrimLeft(line[i:], "`"))
		switch {
		case run == 0:
		case width == 0 && !endsInLetter(line[:i]): // After a letter it is an apostrophe.
			start, width = i, run
		case width == run:
			spans, width = append(spans, [2]int{start, i + run}), 0
		}
		i += run
	}
	return spans
}

func endsInLetter(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return unicode.In(last, unicode.Latin)
}
