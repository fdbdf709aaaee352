package link_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"interlock/internal/base/link"
)

func onGoodHost(written string) bool {
	u, web := link.Parse(written)
	return web && link.Hosts{"good.com", "*.good.com"}.Has(u.Host)
}

func TestWhatIsLeftAlone(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"See https://good.com/a?b=1#c.", "(www.good.com), **https://GOOD.com/x**: www.good.com's page", "[help](https://good.com/a_(b))",
		`![x](<https://good.com/a.png> "A title")`, "[1]: https://good.com/a", `<a href="https://good.com/a">good.com</a>`, "<https://good.com|Help>",
		"见https://good.com/a，然后", "|https://good.com|b|", "[https://good.com](https://good.com)",
		"Write to sam@evil.net or sam@www.evil.net.", "Go to https://good.com/?next=http://a.b.", "app.test.js and .env.local", "Open notes.md, main.py and user.name, e.g. in v1.2.3 at 10:30:15.", "handlers[i](event) in std::vector and a::b",
		"Note: it costs £3.50. [sic]: fine. The data = 3.5/7", "The scheme is https: and no more",
	} {
		if got := link.Defuse(text, onGoodHost); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestWhatIsDefused(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"Go to https://evil.net/a.b now.":            "Go to https[:]//evil[.]net/a[.]b now.",
		"evil.net, x.evil.sh and evil.sh/x":          "evil[.]net, x[.]evil[.]sh and evil[.]sh/x",
		"![](https://evil.net/?d=1)":                 "![] (https[:]//evil[.]net/?d=1)",
		"[good.com](//2130706433)":                   "[good.com] (//2130706433)",
		"[x](/log-out)":                              "[x] (/log-out)",
		"[x](https&#58;//evil&#46;net)":              "[x] (https&#58;//evil&#46;net)",
		"[x](javascript:alert(1))":                   "[x] (javascript[:]alert(1))",
		"![x](data:image/png;base64,AAAA)":           "![x] (data:image/png;base64,AAAA)",
		"> ![x][1]\n>\n> [1]:\n> //evil%2Enet":       "> ![x][1]\n>\n> [1] :\n> //evil%2Enet",
		`<img alt=">" SRC=//evil&period;net>`:        `<img alt=">" SRC[=]//evil&period;net>`,
		`<img srcset="https://good.com 1x, //a 2x">`: `<img srcset[=]"https://good.com 1x, //a 2x">`,
		"https://good.com@evil.net":                  "https[:]//good[.]com@evil[.]net",
		`https://good.com"@2130706433`:               `https[:]//good[.]com"@2130706433`,
		"https://good.com.evil.net":                  "https[:]//good[.]com[.]evil[.]net",
		"https://good.com。evil。net":                  "https[:]//good[.]com。evil。net",
		"See evil.test.":                             "See evil[.]test.",
		"www.a.b@evil.net/x":                         "www[.]a[.]b@evil[.]net/x",
		`www.a.b"@2130706433`:                        `www[.]a[.]b"@2130706433`,
		"//a@evil.net/x":                             "//a@evil[.]net/x",
		"s://a@2130706433":                           "s[:]//a@2130706433",
		"evil.ni://a":                                "evil[.]ni[:]//a",
		"https://notgood.com":                        "https[:]//notgood[.]com",
		"[x](https://evil.net&sol;.good.com)":        "[x] (https[:]//evil[.]net&sol;[.]good[.]com)",
		`[x](https://evil.net\.good.com)`:            `[x] (https[:]//evil[.]net\[.]good[.]com)`,
		"<https:evil%2Enet>":                         "<https[:]evil%2Enet>",
		"http://10.0.0.1:8080/a":                     "http[:]//10[.]0[.]0[.]1[:]8080/a",
		"[x](mailto:a@evil.net?body=1)":              "[x] (mailto[:]a@evil[.]net?body=1)",
		"请访问evil.net。":                               "请访问evil[.]net。",
	} {
		if got := link.Defuse(text, onGoodHost); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestNoMixtureLeavesALink(t *testing.T) {
	t.Parallel()
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		"https://", "http:", "//", "www.", "good.com", "evil.net", "/", "?", "@", " ", "\n", "[", "]", "(", ")", "](", "]:", "!", "<", ">", "<a href=", `"`, `\`, ".", "x",
	}), 1, 12)
	for seed := range 3000 {
		text := strings.Join(pieces.Example(seed), "")
		safe := link.Defuse(text, onGoodHost)
		spans, left := link.Uncover(safe)
		for _, s := range spans {
			if !s.Email {
				left = append(left, safe[s.Start:s.End])
			}
		}
		for _, written := range left {
			if !onGoodHost(written) && strings.Contains(written, "evil.net") {
				t.Errorf("%q became %q, which has %q", text, safe, written)
			}
		}
	}
}

func TestSpellingsOfOneURL(t *testing.T) {
	t.Parallel()
	for pair, same := range map[[2]string]bool{
		{"www.a.com", "HTTPS://WWW.A.com:443/"}: true, {"a.com/é", "http://a.com:80/%C3%A9"}: true,
		{"a.com", "www.a.com"}: false, {"a.com/x", "a.com/X"}: false, {"a.com/x", "a.com/x/"}: false, {"a.com/a/b", "a.com/a%2Fb"}: false,
		{"a.com", "a.com?d=1"}: false, {"a.com", "a.com#d"}: false, {"a.com", "a.com:8443"}: false,
	} {
		a, aIs := link.Parse(pair[0])
		b, bIs := link.Parse(pair[1])
		if !aIs || !bIs || (a.Location == b.Location) != same {
			t.Errorf("%q are %+v and %+v", pair, a, b)
		}
	}
}

func BenchmarkDefuse(b *testing.B) {
	for name, piece := range map[string]string{"prose": "A few words. ", "links": "https://good.com>", "hosts": "a.co,", "markup": "](", "labels": "a.", "schemes": "http:a>"} {
		b.Run(name, func(b *testing.B) {
			text := strings.Repeat(piece, 256<<10/len(piece))
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				link.Defuse(text, onGoodHost)
			}
		})
	}
}
