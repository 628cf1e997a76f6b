//go:build e2e && linux

package e2e

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"image"
	"image/gif"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"testing"
	"time"

	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
)

// serveWeb answers for some names at an address that is kept for documentation,
// which is put on the host's own loopback. It starts the daemon, with a hosts
// file and a root certificate that only the daemon has.
func serveWeb(t *testing.T, m story.Hosted, handler http.Handler, names ...string) {
	const address = "203.0.113.7"
	key := crew.NewKey()
	template := &x509.Certificate{DNSNames: names, NotAfter: time.Now().Add(time.Hour)}
	cert := crew.Must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))(t)
	hosts := ""
	for _, name := range names {
		hosts += address + " " + name + "\n"
	}
	cmd := exec.Command("unshare", "--mount", "sh", "-c", `ip address add "$1" dev lo && mount --bind "$2" /etc/hosts && shift 2 && exec env -i "$@"`, "sh", address, m.Write("hosts", hosts))
	cmd.Args = append(append(cmd.Args, m.Env.With("SSL_CERT_FILE="+m.Write("root.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}))))...), m.Program, "status")
	if r := m.Begin(cmd)(); r.Code != 0 {
		t.Fatalf("got %+v", r)
	}
	server := &httptest.Server{Config: &http.Server{Handler: handler}, TLS: &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{cert}, PrivateKey: key}}}}
	if err := m.Host.Do(func() (err error) { server.Listener, err = net.Listen("tcp", address+":443"); return err }); err != nil {
		t.Fatal(err)
	}
	server.StartTLS()
	t.Cleanup(server.Close)
}

func TestPreviewsAndGIFs(t *testing.T) {
	rin, web := story.OnHosts(t, tailnet.Userspace, "rin")[0], http.NewServeMux()
	web.HandleFunc("pages.test/", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<html><head><title>Release notes</title><meta property="og:description" content="What is new">`)
	})
	web.HandleFunc("api.klipy.com/api/v1/made-up/gifs/search", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"result":true,"data":{"data":[{"title":"elsewhere","file":{"sm":{"gif":{"url":"https://pages.test/a.gif"}}}},
			{"title":"A %s","file":{"sm":{"gif":{"url":"https://static.klipy.com/five.gif"}}}}]}}`, r.FormValue("q"))
	})
	web.HandleFunc("static.klipy.com/five.gif", func(w http.ResponseWriter, _ *http.Request) {
		_ = gif.Encode(w, image.NewGray(image.Rect(0, 0, 7, 4)), nil)
	})
	scripted := rin.InstallClaude()
	serveWeb(t, rin, web, "pages.test", "api.klipy.com", "static.klipy.com")

	screen := rin.Open(100, 40)
	screen.Type("see https://pages.test/notes", term.Enter)
	screen.See("Release notes", "What is new")
	rin.Run("config", "klipy_key", "wrong")
	rin.Refused("the key was refused", "gif", "high five")
	rin.Run("config", "klipy_key", "made-up")
	screen.Type("/gif high five", term.Enter)
	screen.See("A high five")
	screen.Type(term.Enter)
	rin.AwaitText("general", "https://static.klipy.com/five.gif")
	screen.See("▀▀▀▀▀▀▀")
	scripted.Play(model.Say("Shipped.\nGIF: party"))
	if got := rin.Run("ask", "claude", "celebrate"); got != "Shipped.\nhttps://static.klipy.com/five.gif" {
		t.Errorf("the agent answered %q", got)
	}
}
