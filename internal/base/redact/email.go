package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"interlock/internal/base/pattern"
)

// maxAddressBytes bounds each half of an address.
const maxAddressBytes = 255

var (
	// isFileType has the endings of names such as logo@2x.png. None is a top-level domain.
	isFileType = wordSet(`png jpg jpeg gif svg webp avif ico bmp tif tiff heic pdf js mjs cjs jsx ts tsx css scss json yaml yml toml xml html txt log csv
		go rb patch diff tgz gz tar jar lock wasm service socket timer target slice scope mount conf mp3 mp4 woff ttf`)
	isRemoteCommand = wordSet(`ssh scp sftp rsync ssh-copy-id mosh`)
	version         = pattern.Lazy(`^v?\d+\.(?:\d+|x)(?:[.-]|$)`)
	// unspacedDomain has the usual top-level domains of scripts in which nothing else shows where an address ends.
	unspacedDomain = pattern.Lazy(`^(?:中国|中國|公司|网络|網絡|网址|在线|广告|中文网|我爱你|商城|香港|台灣|台湾|新加坡|测试|測試|한국|닷컴|테스트|ไทย|คอม|みんな|コム|テスト|日本)`)
)

// beforeAddress has the particles that lead up to an address in Chinese and Japanese.
const beforeAddress = "到是给給至为為箱址系はをにへがで"

func findEmails(text string) (spans []span) {
	for _, sign := range []string{"@", "%40"} {
		for at, done := 0, 0; ; at += len(sign) {
			next := strings.Index(text[at:], sign)
			if next < 0 {
				break
			}
			at += next
			domain := domainAt(text, at+len(sign))
			if domain == "" {
				continue
			}
			start, end := at-len(localPart(behind(text[done:], at-done, maxAddressBytes))), at+len(sign)+len(domain)
			if start < at && !isLogin(text, start, at, end) {
				spans = append(spans, span{start: start, end: end, kind: email})
				done = end
			}
		}
	}
	return spans
}

// localPart returns the end of a text that can stand before an @.
func localPart(text string) string {
	start := len(text)
	last, _ := utf8.DecodeLastRuneInString(text)
	for next := last; start > 0; {
		r, size := utf8.DecodeLastRuneInString(text[:start])
		allowed := inWord(r) || unicode.IsDigit(r) || strings.ContainsRune("._%+'-", r)
		if !allowed || unspaced(r) && !unspaced(last) || changesScript(r, next) || strings.ContainsRune(beforeAddress, r) || r == '.' && next == '.' {
			break
		}
		start, next = start-size, r
	}
	return strings.TrimLeft(text[start:], ".%+'-")
}

func changesScript(a, b rune) bool {
	return max(a, b) >= utf8.RuneSelf && unicode.IsLetter(a) && unicode.IsLetter(b) && unicode.Is(unicode.Latin, a) != unicode.Is(unicode.Latin, b)
}

// domainAt returns the domain that begins at a place, or nothing.
func domainAt(text string, start int) (domain string) {
	text = ahead(text, start, maxAddressBytes)
	end, previous := len(labelAt(text)), labelAt(text)
	for end > 0 && byteAt(text, end) == '.' {
		label := labelAt(text[end+1:])
		top := topLevel(label, previous)
		newSentence := domain != "" && len(label) > 1 && isUpper(label[0]) && isLower(label[1]) && isLower(previous[0])
		if label == "" || newSentence {
			break
		}
		if top != "" {
			domain = text[:end+1+len(top)]
		}
		end, previous = end+1+len(label), label
	}
	if domain == "" || isFileType(strings.ToLower(domain[strings.LastIndexByte(domain, '.')+1:])) || version().MatchString(domain) {
		return ""
	}
	return domain
}

func labelAt(text string) string {
	var previous rune
	for i, r := range text {
		if !inWord(r) && !unicode.IsDigit(r) && r != '-' || changesScript(previous, r) {
			return text[:i]
		}
		previous = r
	}
	return text
}

// topLevel returns as much of a label as can end a domain.
func topLevel(label, previous string) string {
	first, _ := utf8.DecodeRuneInString(label)
	switch {
	case strings.HasPrefix(label, "xn--"):
		return label
	case unspaced(first):
		if known := unspacedDomain().FindString(label); known != "" || !strings.ContainsFunc(previous, unspaced) {
			return known
		}
	}
	if i := strings.IndexFunc(label, func(r rune) bool { return !inWord(r) }); i >= 0 {
		if isDigit(label[i]) {
			return ""
		}
		label = label[:i]
	}
	if utf8.RuneCountInString(label) < 2 {
		return ""
	}
	return label
}

// isLogin is for a user at a host: in a URL, in a Git remote, or after ssh.
func isLogin(text string, start, at, end int) bool {
	before := behind(text, start, maxAddressBytes)
	if scheme := strings.LastIndex(before, "://"); scheme >= 0 && !strings.ContainsAny(before[scheme+3:], "/?#,;|\"' \t\r\n") {
		return true
	}
	if rest := ahead(text, end, 64); strings.HasPrefix(rest, ":") {
		path := rest[:skip(rest, 1, func(b byte) bool { return isAlphanumeric(b) || oneOf(b, "/~._-") })]
		if strings.ContainsAny(path, "/~") || strings.HasSuffix(path, ".git") {
			return true
		}
	}
	before = strings.TrimSuffix(before, " ")
	return text[start:at] == "git" || isRemoteCommand(before[strings.LastIndexAny(before, " \t\n`\"'")+1:])
}
