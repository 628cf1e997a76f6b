package preview_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"testing"

	"teamroom/internal/preview"
)

// fakeWeb dials nothing but its own server, and notes what it was asked to dial.
func fakeWeb(t *testing.T, names map[string][]string) (*preview.Web, *[]string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=iso-8859-1")
		fmt.Fprint(w, "<title>Caf\xe9 &amp; &#27;]0;x\n bar</title><meta name=Description content='Open late'><body><title>no</title>")
	}))
	t.Cleanup(server.Close)
	var dialled []string
	return preview.New(preview.Network{
		Lookup: func(_ context.Context, _, host string) (ips []netip.Addr, _ error) {
			answers, named := names[host]
			if !named {
				answers = []string{host}
			}
			for _, ip := range answers {
				ips = append(ips, netip.MustParseAddr(ip))
			}
			return ips, nil
		},
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			dialled = append(dialled, address)
			return net.Dial("tcp", server.Listener.Addr().String())
		},
	}), &dialled
}

func TestAPageIsReadOnceAndCleaned(t *testing.T) {
	web, dialled := fakeWeb(t, map[string][]string{"pages.test": {"203.0.113.7"}})
	for range 2 {
		page, err := web.Page(t.Context(), "http://pages.test/")
		if err != nil || page.Description != "Open late" || page.Title[:7] != "Café &" || slices.ContainsFunc([]byte(page.Title), func(b byte) bool { return b < ' ' }) {
			t.Errorf("got %q, %v", page, err)
		}
	}
	if !slices.Equal(*dialled, []string{"203.0.113.7:80"}) {
		t.Errorf("dialled %q", *dialled)
	}
}

func TestOnlyPublicAddressesAreDialled(t *testing.T) {
	for _, ip := range []string{
		"127.0.0.1", "127.9.9.9", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "100.127.255.254", "224.0.0.1", "255.255.255.255",
		"::1", "::", "fe80::1", "fd7a:115c:a1e0::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::",
	} {
		web, dialled := fakeWeb(t, map[string][]string{"pages.test": {"203.0.113.7"}, "inner.test": {ip}, "both.test": {"203.0.113.7", ip}})
		for _, link := range []string{"http://" + net.JoinHostPort(ip, "80"), "https://inner.test", "http://both.test", "http://pages.test/?to=http://inner.test/"} {
			if _, err := web.Page(t.Context(), link); !errors.Is(err, preview.ErrForbidden) {
				t.Errorf("%s at %s: %v", link, ip, err)
			}
		}
		if !slices.Equal(*dialled, []string{"203.0.113.7:80"}) {
			t.Errorf("for %s, dialled %q", ip, *dialled)
		}
	}
}
