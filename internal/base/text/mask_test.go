package text_test

import (
	"crypto/ed25519"
	"crypto/sha512"
	"encoding/pem"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/base/text"
	"teamroom/room/blob"
)

// These are made up, and in parts so that no scanner takes this file for a leak.
const (
	jumble   = "q8Zt3Lw0" + "Xv7Rk2Mb9Hs4Yd6Nc1Pf5Gj"
	modelKey = "sk-ant-" + "api03-" + jumble
	password = "blue7" + "Heron42"
)

func privateKey() (whole string, lines []string) {
	var body []byte
	for i := range 5 {
		sum := sha512.Sum512([]byte{byte(i)})
		body = append(body, sum[:ed25519.SignatureSize]...)
	}
	whole = string(pem.EncodeToMemory(&pem.Block{Type: "OPENSSH PRIVATE KEY", Bytes: body}))
	lines = strings.Split(strings.TrimSpace(whole), "\n")
	return whole, lines[1 : len(lines)-1]
}

// secretForms has, for each text, the secret that stands in place of its §.
var secretForms = map[string]string{
	"the key is §.":                                modelKey,
	"-§":                                           "ghp_" + jumble,
	`{"text":"one\n§"}`:                            modelKey,
	"\x1b[31m§\x1b[0m":                             modelKey,
	"id § in us-east-1":                            "AKIA" + "Q3EGRV7XN2WPLM4T",
	"PGPASSWORD=§ psql -h db":                      password,
	"export DB_PASS='§'":                           password,
	`{"password": "§"}`:                            password,
	`"{\"password\":\"§\"}"`:                       password,
	"WEATHER_KEY=§":                                jumble,
	"password = §\n":                               password,
	"  password: §\n":                              password,
	"psql postgres://app:§@db.internal/app":        password,
	"redis://:§@cache":                             password,
	"mysql -u root -p§ app":                        password,
	"tool --password § --verbose":                  password,
	"tool --db-password=§":                         password,
	"sshpass -p § ssh host":                        password,
	"docker login -u me -p § registry":             password,
	"curl -s -u me:§ localhost":                    password,
	"db.internal:5432:app:app:§":                   password,
	"curl -H 'Authorization: Bearer §' localhost":  jumble,
	"aws_secret_access_key = §":                    jumble + "/k+9Qz",
	"//registry.invalid/:_authToken=§":             jumble,
	"https://api.invalid/v1?access_token=§&page=2": jumble,
	`apiKey := "§"`:                                jumble,
}

func TestSecretsAreMaskedAndFoundInFiles(t *testing.T) {
	var secrets text.Secrets
	for form, secret := range secretForms {
		whole, want := strings.Replace(form, "§", secret, 1), strings.Replace(form, "§", text.Masked, 1)
		if got := secrets.Mask(whole); got != want || secrets.Mask(got) != want {
			t.Errorf("Mask(%q) = %q", whole, got)
		}
		if got := secrets.InFile(whole); len(got) != 1 || got[0] != secret {
			t.Errorf("InFile(%q) = %q", whole, got)
		}
	}
}

func TestWeakPasswordsAreMaskedButHoldNoFile(t *testing.T) {
	var secrets text.Secrets
	for _, weak := range []string{
		"PGPASSWORD=postgres psql", "postgres://user:pass@localhost/db", "mysql -proot", "PGPASSWORD=my.word", "host=db password=swordfish", "root:word@tcp(db:3306)/app", "login --password swordfish", `password = "hunter2"`,
		"The password is `hunter2`.", "AKIA" + "IOSFODNN7EXAMPLE", "API_KEY=sk-your-key-goes-here-123456", "Ended sk-ant-api03-q8Z…",
	} {
		if !strings.Contains(secrets.Mask(weak), text.Masked) || len(secrets.InFile(weak)) > 0 {
			t.Errorf("%q is shown as %q, and holds a file for %q", weak, secrets.Mask(weak), secrets.InFile(weak))
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, plain := range []string{
		"password = getPassword()", "password := cfg.Database2.Password", `password = os.environ["DB_PASSWORD_2"]`, "Password: password,", "connect(password=password)", "PASSWORD=read()", "SORT_KEY=name", "if password == other1 {",
		"password = base64Prefix + encoded", "Password: sha256Digest,\n", "sha256Digest = digest(typed)\npassword = sha256Digest\n", `publicKeyToken="6595b64144ccf1df"`,
		"PGPASSWORD=$DB_PASSWORD psql", `PGPASSWORD="$(cat file)" psql`, "password: ${{ secrets.DB }}", "API_KEY=", "TOKEN=<your token>", "USE_TOKEN=true",
		"postgres://app:${PASSWORD}@db/app", "http://localhost:8080/a@b", "git@github.com:org/repo.git", "mkdir -p build; ssh -p 2222 host", "mysql -p app",
		"docker login --password-stdin", "Use the --password flag.", "The password is wrong.", "max_tokens=4096", "token: read_from_the_keychain_when_it_starts",
		"commit " + strings.Repeat("3fa9", 10), "sk-learn is what we use for it", `strings.HasPrefix(s, "-----BEGIN RSA PRIVATE KEY-----")`, "PWD=/home/rin", "--- PASS: TestParse2 (0.00s)",
	} {
		if got := (text.Secrets{}).Mask(plain); got != plain {
			t.Errorf("Mask(%q) = %q", plain, got)
		}
	}
}

func TestAPrivateKeyIsMaskedHoweverItIsCutOrQuoted(t *testing.T) {
	whole, lines := privateKey()
	for name, form := range map[string]string{
		"whole": whole, "without its end": whole[:len(whole)/2], "without its start": whole[len(whole)/2:],
		"in a diff": strings.ReplaceAll(whole, "\n", "\n+"), "in JSON": strings.ReplaceAll(whole, "\n", `\n`),
	} {
		got := text.Secrets{}.MaskFile(form)
		for _, line := range lines {
			if strings.Contains(got, line[1:]) || strings.Count(got, "\n") != strings.Count(form, "\n") {
				t.Errorf("%s: %q", name, got)
			}
		}
	}
}

func TestNoPartOfASecretShowsAsItStreams(t *testing.T) {
	const known = "plain-old-words"
	secrets := text.Secrets{}.With(known)
	key, lines := privateKey()
	streams := map[string]string{"it is " + known: known, key: lines[1]}
	for form, secret := range secretForms {
		streams[strings.Replace(form, "§", secret, 1)] = secret
	}
	for stream, secret := range streams {
		stream += "\nAnd so the text goes on, until all of the secret has left the window."
		secret = strings.TrimPrefix(secret, "sk-ant-")
		for n := range len(stream) {
			shown := secrets.MaskEnd(stream[:n], 40)
			for i := 0; i+5 <= len(secret); i++ {
				if strings.Contains(shown, secret[i:i+5]) {
					t.Fatalf("%q is shown as %q", stream[:n], shown)
				}
			}
		}
	}
	if got := secrets.MaskEnd("The first words", 40); got != "The first words" {
		t.Errorf("plain words are shown as %q", got)
	}
}

func TestALearntSecretIsMaskedAnywhere(t *testing.T) {
	secrets := text.Secrets{}.Learn("PGPASSWORD=" + password + " POSTGRES_PASSWORD=postgres DB_PASS=secret123")
	if got := secrets.Mask("postgres took secret123 and " + password); got != "postgres took [masked] and [masked]" {
		t.Errorf("got %q", got)
	}
}

func FuzzMask(f *testing.F) {
	for form, secret := range secretForms {
		f.Add(strings.Replace(form, "§", secret, 1))
	}
	f.Add("END PRIVATE KEY END PRIVATE KEY \x1b[")
	f.Fuzz(func(t *testing.T, s string) {
		var secrets text.Secrets
		secrets.MaskEnd(s, 10)
		if strings.Count(secrets.Mask(s), "\n") != strings.Count(s, "\n") {
			t.Errorf("Mask(%q) loses a line", s)
		}
	})
}

var corpus = flag.String("corpus", "", "a folder of real code, such as the module cache, in which to count the files that would be held")

func TestFewRealFilesAreHeld(t *testing.T) {
	if *corpus == "" {
		t.Skip("give -corpus")
	}
	var files, held, size, lines, masked int
	err := filepath.WalkDir(*corpus, func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() || strings.Contains(path, "/cache/download/") {
			return err
		}
		content, err := os.ReadFile(path)
		files, size = files+1, size+len(content)
		lines += strings.Count(string(content), "\n")
		masked += strings.Count(text.Secrets{}.Mask(string(content)), text.Masked)
		if blob.IsKeyFile(path) {
			held++
			t.Logf("%s: by its name", strings.TrimPrefix(path, *corpus))
		} else if found := (text.Secrets{}).InFile(string(content)); len(found) > 0 {
			held++
			t.Logf("%s: private key %t, %.50q", strings.TrimPrefix(path, *corpus), strings.Contains(string(content), "PRIVATE KEY"), found[0])
		}
		return err
	})
	t.Logf("%d of %d files are held; as text, %d places are masked in %d lines, %d MB", held, files, masked, lines, size>>20)
	if err != nil || held*200 > files {
		t.Errorf("over one file in 200 is held, or %v", err)
	}
}

func sourceCode(b *testing.B, size int) string {
	code, err := os.ReadFile("text.go")
	if err != nil {
		b.Fatal(err)
	}
	return strings.Repeat(string(code), size/len(code)+1)[:size]
}

func BenchmarkMaskFile(b *testing.B) {
	code := sourceCode(b, 20<<20)
	b.SetBytes(int64(len(code)))
	for b.Loop() {
		text.Secrets{}.With(password, modelKey).MaskFile(code)
	}
}

func BenchmarkMaskEnd(b *testing.B) {
	code := sourceCode(b, 64<<10)
	for b.Loop() {
		text.Secrets{}.With(password, modelKey).MaskEnd(code, 1200)
	}
}
