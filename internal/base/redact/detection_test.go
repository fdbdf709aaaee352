package redact_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"interlock/internal/base/redact"
)

// marked is a value in a test's text, with its kind: «card 4242…».
var marked = regexp.MustCompile(`(?s)«(\w+) (.*?)»`)

// checkMarked requires that just the marked values are replaced, each by its kind.
func checkMarked(t *testing.T, texts ...string) {
	t.Helper()
	for _, want := range texts {
		used := redact.Table{}
		got := everything().Text(marked.ReplaceAllString(want, "$2"), used)
		for name, value := range used {
			got = strings.ReplaceAll(got, name, "«"+name[1:strings.Index(name, "_")]+" "+value+"»")
		}
		if got != want {
			t.Errorf("\n got %q\nwant %q", got, want)
		}
	}
}

func TestF34TheWordsBesideAValueStayWhole(t *testing.T) {
	t.Parallel()
	checkMarked(t,
		"我想退款请把确认发到«email alice@example.com»谢谢杯子坏了", "メールは«email taro.y@example.co.jp»です。", "ส่งไปที่«email somchai@example.com»ขอบคุณ",
		"«email kim@example.kr»로 보내주세요", "请发到«email 用户@例子.中国»谢谢", "请发到«email 12345678@163.com».谢谢", "邮箱：«email ａｎｎ＠ｅｘａｍｐｌｅ．ｃｏｍ»，好",
		"пишите «email иван@пример.рф», спасибо", "ईमेल «email राम@उदाहरण.भारत» है", "راسلني و«email ali@example.com»شكرا", "<«email zoë@bücher.example»>", "«email a@example.xn--p1ai»",
		"It is «email ann@example.com».Thanks", "wait...«email ann@example.com»", `to:\n«email ann@example.com»\nfrom`, "mailto:«email ann@example.com»?subject=x",
		"https://example.com/?to=«email ann%40example.com»&x=1", "«email a@example.com»,«email b@example.com»", "«email Ann.Lee@Example.Com»", "«email ann@exam\u200bple.com»",
		"我的卡号是«card 4242424242424242»请退款", "カード番号は«card ４２４２ー４２４２ー４２４２ー４２４２»です", "โทร«phone 0812345678»ค่ะ", "请打«phone 13812345678»找我",
		"账户«iban DE89370400440532013000»谢谢", "电话«phone 010-12345678»，订单号0123456780", "«phone 090-1234-5678»に電話して", "Tel.«phone 030 1234567»/Fax",
	)
}

func TestF35AValueIsFoundAmongOtherNumbers(t *testing.T) {
	t.Parallel()
	checkMarked(t,
		"exp 12/2027 «card 4242 4242 4242 4242»", "«card 4242 4242 4242 4242» 12/27 123", "«card 4242424242424242» 1227 124", "«card 4242-4242-4242-4242» 124",
		"«card 4242 4242 4242 4242» «card 5555 5555 5555 4444» «card 4000 0566 5566 5556»", "«card 4242424242424242»/«card 5555555555554444»", "7,«card 4242424242424242»,12/27",
		"«card 4242424242424242»|12|27|123", "«card 6205 5000 0000 0000 004»", "«card 3782 822463 10005» 1234", "«card 4242 4242\r\n4242 4242»", "«card 4242.4242.4242.4242».",
		"«card 4242 - 4242 - 4242 - 4242»", "«card 42 42 42 42 42 42 42 42»", "card«card 4242424242424242»exp", "account «card 4242424242424242»", "order 123456789, «card 4242424242424242»",
		"I paid for the order with «card 4242424242424242»", "order 1234567890123456, «card 4242424242424242»",
		"«card 4242 4242 4242 4242» 2027-01-31 10:15", "«card 4242424242424242» $20", "card #«card 4242424242424242»", "Paid with #«card 4242424242424242»",
		"«iban ES91 2100 0418 4502 0005 1332» BBVA", "IBAN«iban DE89370400440532013000»BIC", "«iban gb82 west 1234 5698 7654 32» 100 EUR", "«iban BE68-5390-0754-7034» «iban NO93 8601 1117 947»",
		"«iban DE 89 37040044 0532013000»", "«iban FR14 20041 01005 0500013M026 06»",
		"«phone (020) 7946 0958»", "«phone +44 (0)20 7946 0958» 3 times", "«phone +1 (202) 555-0143 ext. 12»", "«phone 202.555.0143x99»", "«phone 030/1234567»", "«phone (+34) 612 34 56 78»",
		"«phone 0044 20 7946 0958»", "«phone 06 12 34 56 78» «phone 06 12 34 56 79»", "«phone 202-555-0143»/«phone 202-555-0144»", "Springfield 62704 «phone 202-555-0143»", "IL 62704\n«phone 555 0143» office",
		"«phone +44 20 7946\n0958»", "«phone 8 (495) 123-45-67»", "my number is «phone 2025550143»", "Rufen Sie mich unter «phone 1234 5678» an", "call—«phone 202-555-0143»—thanks",
		"About my order. «phone 020 7946 0958»", "On 2027-01-31 «phone 020 7946 0958» rang", "(«phone 202-555-0143»)", "«phone +447700900123» 2027", "هاتفي «phone ٠٥٠١٢٣٤٥٦٧»", "tel:«phone +12025550143»",
		"1 «phone +44 7700 900123»", "«phone +49 30 123456-78»", "«phone +49 151 234 567 89»", "«phone +201001234567»", "«phone +55 (11) 91234-5678»", "«phone +39 06.1234.5678»", "phone «phone 12 34 56»",
		"SSN «ssn 078051120»", "social security number: «ssn 078 05 1120»", "«ssn 078‑05‑1120»",
	)
}

func TestF36OrdinaryNumbersAndNamesAreKept(t *testing.T) {
	t.Parallel()
	checkMarked(t,
		"logo@2x.png", "secret_key=hashlib.sha256(seed).hexdigest()", "the --password option", "icons/cart@3x.webp", "react@18.2.0-rc.canary", "golang.org/x/text@v0.44.0/doc.go", "git@github.com:acme/shop.git", "deploy@build.example.com:/srv/app",
		"ssh root@build.example.com", "ssh://ci@example.com/repo", "getty@tty1.service", "@scope/name@latest", "image@sha256:3c585b3a",
		"Order 0123456789", "Order number is 0712345678", "orders 0712345678 and 0712345679", "order no. 202-555-0143", "Bestellnummer: 0712345678", "订单号是13812345678", "invoice 078-05-1120",
		"order 4242424242424242", "112-1234567-1234567", "ORD-202-555-0143", "tracking 501812345673", "9400 4242 4242 4242 4242 00", "1Z999AA10123456784", "ISBN 0-306-40615-2", "978-0-306-40615-7",
		"2027-01-31 09:00:00.123456 +0100", "31.01.2027 10.15", "01/02/2027 03/04/2027", "20270131090000", "call failed at 1767225600", "1767225600002", "The phone broke on 2027-01-31",
		"192.168.100.200", "10.0.0.1 10.0.0.2", "phone at 192.168.1.100:8080", "10.0.19045.3803", "Chrome/120.0.6099.109", "v01.02.03.04.05", "00:1b:44:11:3a:b7", "01-23-45-67-89-AB",
		"00000000-0000-4000-8000-424242424242", "a4242424242424242f", "0.4242424242424242", "+51.5073509, -0.1277583", "1 234 567,89 €", "we made 123 456 789 last year", "up +1 234 567 890 USD",
		"$1,234,567.89", "call took 12345678 ns", "sizes 16 32 64 128", "<Buffer 3f 01 00 00 00 50 2f>", "Boston, MA 02134-1234", "at main.go:1234 +0x1234567", "IMG_0712345678.jpg", "0712345678.pdf",
		"arn:aws:iam::501812345673:role/x", "1000 2000 4242 4242 4242 4242 3000 4000", "meet at 12 if we can all be free by then", "Smith (2019) 123-145", "from 1998-2004", "1920x1080", "[phone_123456789012]",
	)
}

func TestTheNameOfAFieldSaysWhatItsNumberIs(t *testing.T) {
	t.Parallel()
	used := redact.Table{}
	everything().JSON([]byte(`{"homePhone":"2025550143","order_id":"0712345678","item":"6086499569","ssn":"078051120"}`), redact.Fields{}, used)
	if got := slices.Sorted(maps.Values(used)); !slices.Equal(got, []string{"078051120", "2025550143"}) {
		t.Errorf("%q were masked", got)
	}
}

func TestAKindThatIsNotAskedForIsNotMaskedAsAnother(t *testing.T) {
	t.Parallel()
	const text = "phone me about GB82 WEST 1234 5698 7654 32 or 3782 822463 10005"
	if got := (redact.Redactor{Kinds: []redact.Kind{"phone"}}).Text(text, redact.Table{}); got != text {
		t.Errorf("got %q", got)
	}
}
