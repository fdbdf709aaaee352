package redact_test

import (
	"hash/crc32"
	"math/rand/v2"
	"strings"
	"testing"

	"interlock/internal/base/redact"
)

func randomText(r *rand.Rand, alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

func checkRemoved(t *testing.T, around, secret string) {
	t.Helper()
	var secrets redact.Secrets
	got, want := secrets.Text(strings.Replace(around, "§", secret, 1)), strings.Replace(around, "§", redact.Removed, 1)
	if again := everything().Text(got, redact.Table{}); got != want || secrets.Text(got) != got || strings.Count(again, redact.Removed) != 1 {
		t.Errorf("with %q, got %q and then %q, want %q", secret, got, again, want)
	}
}

func TestF36OrdinaryCodeAndErrorsAreNoSecrets(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"Unexpected token: 'export'", "Unexpected token 'u0026x1'", "?token=null", "?token=undefined&page=2", "Basic Subscription-2026", "Basic Plan2026Annual", "Bearer Authentication-2026",
		"token: expired", "Invalid token: 'foo'", "token=${TOKEN}", "password=$DB_PASSWORD", "password: {{ vault_pw }}", "api_key=<your key>", "API_KEY=your_api_key_here", "password=********",
		"password = os.environ['PW']", "const token = await getToken();", "password: req.body.password,", "connect(password=pw_input)", "self.password = value", "password: string;", "password: str",
		`{"password": "Password is required"}`, `{"password": "can't be blank"}`, `print("Password: ", name)`, `env = append(env, "PWD="+dir)`, "PWD=/home/ann/shop", "if password == other1:",
		"Password: incorrect", "The password is case-sensitive.", "My password is 12-character long", "password reset ticket is INC0012345", "The password was changed on 2027-01-31", "password sha256 hash",
		"max_tokens=4096", "nextPageToken: CiAKGjBpNDd2Nmp2", "Idempotency-Key: 8f14e45fceea167a", "CACHE_KEY=8f14e45fceea167a", "key=8f14e45fceea167a", "secretName: tls-2026", "bypass=abc12345",
		"PrivateKey: testRSA2048PrivateKey,", "SECRET=arn:aws:secretsmanager:us-east-1:1:secret:db", "Authorization: Bearer <token>", "Authorization: Bearer YOUR_TOKEN", "authorization: failed",
		"postgres://app:${PW}@db/shop", "http://localhost:8080?to=a@b", "mysql -u root -p shop", "docker run -p 8080:80 mongo", "sk-learn-compatible-estimators-2026", "highs_and_lows_of_the_year_2026",
		"It starts with -----BEGIN PRIVATE KEY----- and the upload fails.", "aws TestOpCancelReplaySRAOperationOrderAgain", "pk_live_aB3aB3aB3aB3aB3aB3aB3aB3", "我忘记密码了，密码是什么", "Passwort: vergessen",
		"Token: 2027-01-31T09:00:00Z", "secret: my-app-config", "token_type=bearer", "I forgot my password. Order A12345 is late.",
	} {
		if got := (redact.Secrets{}).Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
	const raw = `{"token":"export","password":"null","next_token":"CiAKGjBpNDd2Nmp2","key":"SHOP-123","authorization":"pending","pass":"true"}`
	if got := (redact.Secrets{}).JSON([]byte(raw)); string(got) != raw {
		t.Errorf("got %s", got)
	}
}

func TestF36ALabelledPasswordIsRemovedWhole(t *testing.T) {
	t.Parallel()
	for _, around := range []string{
		"DB_PASSWORD=§\nDB_HOST=db", "export PGPASSWORD='§'", "DB_PASS=§", "SMTP_PASSWORD_2=§", `{"password":"§","n":1}`, `{\"password\":\"§\"}`, "db:\n  password: §\n  port: 5432", "password = §",
		"'password' => '§',", `password := "§"`, "<password>§</password>", `<add key="Password" value="§"/>`, "- name: DB_PASSWORD\n  value: §", "spring.datasource.password=§",
		"Server=db;Password=§;User Id=sa", "https://example.com/?user=a&password=§&x=1", "redis://:§@cache.example.com:6379", "app:§@tcp(db:3306)/shop", "X-Api-Key: §", "**Password:** §",
		"tool --password § --verbose", "tool --password=§", "mysql -u root -p§ shop", "curl -u ann:§ https://example.com", "sshpass -p '§' ssh host", "docker login -u ann -p §",
		"CREATE USER a IDENTIFIED BY '§';", "ALTER ROLE a PASSWORD '§';", "My password is §.", "the password for my account is §, thanks", "I changed my password to § today", "login ann password §",
		"Mein Passwort lautet §", "mot de passe : §", "mi contraseña es §", "Senha: §", "Пароль: §", "我的密码是§请帮我", "密码：§，谢谢", "パスワードは§です", "비밀번호: §", "user ann, pw: §",
	} {
		for _, password := range []string{"hunter22", "Tr0ub4dor&3", "S3cr3t!x", "Summer-2026", "SuperSecret123"} {
			checkRemoved(t, around, password)
		}
	}
	checkRemoved(t, `password: "§"`, "correct horse battery staple")
	checkRemoved(t, "db:\n  password: §\n", "swordfish")
	checkRemoved(t, "My password is §", "482913")
	checkRemoved(t, `{"password":"§"}`, `a\"b\\c1`)
	checkRemoved(t, "§\nPlease help.", "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC")
	checkRemoved(t, `{"private_key":"§"}`, `-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END PRIVATE KEY-----`)
	checkRemoved(t, "POSTGRES_PASSWORD=§", "password")
	checkRemoved(t, `password="§"`, "MySecretPassword")
	checkRemoved(t, "Basic §", "YW5uOmh1bnRlcjIy")
}

func TestF36AGeneratedCredentialIsRemovedWhole(t *testing.T) {
	t.Parallel()
	const hex, base62 = "0123456789abcdef", "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	checkRemoved(t, "Use §.", "glrt-"+"UywlfYcQVRTjEELAtbf7") // It has few humps, and a digit only at its end.
	for seed := range uint64(20) {
		dice := func(prefix string) *rand.Rand {
			return rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(prefix)))))
		} // A map has no order.
		for prefix, length := range map[string]int{
			"sk-proj-": 120, "sk-ant-api03-": 95, "gho_": 36, "github_pat_": 82, "glrt-": 20, "npm_": 36, "hf_": 34, "AIza": 35, "ya29.": 90, "GOCSPX-": 28, "ABSK": 110, "hvs.": 90,
			"lin_api_": 40, "dckr_pat_": 27, "sq0atp-": 22, "pypi-AgEIcHlwaS5vcmc": 60, "ATATT3": 180, "123456789:AA": 33, "SG.aB3aB3aB3aB3aB3aB3aB3a.": 43,
		} {
			checkRemoved(t, "请看§, then", prefix+randomText(dice(prefix), base62, length))
		}
		for prefix, length := range map[string]int{"shpat_": 32, "dop_v1_": 64, "dapi": 32, "SK": 32, "key-": 32, "pul-": 40} {
			checkRemoved(t, "Use §.", prefix+randomText(dice(prefix), hex, length))
		}
		for _, around := range []string{
			"?token=§&x=1", "token: §", "my token is §", "Authorization: Token §", "Authorization: §", "Bearer §", "MAPS_KEY=§", "client_secret: §", "AccountKey=§;EndpointSuffix=x",
			"Cookie: theme=dark; session=§; x=1", "https://example.com/f?sv=1&sig=§", "//registry.example.com/:_authToken=§", "API key §", "https://maps.example.com/?key=§",
		} {
			checkRemoved(t, around, randomText(dice(around), hex, 32))
			checkRemoved(t, around, randomText(dice(around), base62, 400))
		}
	}
}

// A request is scrubbed before it is stored and again before it is shown.
func TestScrubbingTwiceIsScrubbingOnce(t *testing.T) {
	t.Parallel()
	pieces := strings.Split(`password|PASSWORD|token|api_key|密码|=|: | is | for | |"|'|\"|\n|`+"\n|\xff|\u200b|"+`[|]|(|)|,|;|&|.|-|/|@|+|://|a|Bearer |Authorization: |mysql -p|curl -u |aws |[secret]|`+
		`hunter22|sk_live_aB3aB3aB3|eyJhbGciOiJ9.eyJzdWIi.|AKIAQ7Q7Q7Q7Q7Q7Q7Q7|-----BEGIN PRIVATE KEY-----|example.com|0|12|202|4242|DE89|phone|x|４`, "|")
	r, secrets := rand.New(rand.NewPCG(7, 9)), redact.Secrets{}.With("hunter22=")
	for range 10000 {
		var text strings.Builder
		for range r.IntN(14) {
			text.WriteString(pick(r, pieces...))
		}
		once := secrets.Text(text.String())
		if twice := secrets.Text(once); twice != once {
			t.Fatalf("%q became %q and then %q", text.String(), once, twice)
		}
		if shown := everything().Text(once, redact.Table{}); strings.Count(shown, redact.Removed) != strings.Count(once, redact.Removed) {
			t.Fatalf("%q was shown as %q", once, shown)
		}
	}
}
