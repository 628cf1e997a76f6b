package sandbox

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpproxy"

	"teamroom/internal/base/netaddr"
	"teamroom/internal/base/proc"
)

// Gate decides which hosts a box's commands may connect to. Its zero value allows none.
type Gate struct {
	// Ask returns nil to allow a host, and otherwise the reason for the command. A box asks once for each.
	Ask func(ctx context.Context, host string) error
	// Public allows, unasked, a host whose addresses are all on the public internet.
	Public bool
}

// proxy is the HTTP proxy that is a box's only way out.
type proxy struct {
	gate Gate
	// life ends as the box is closed.
	life context.Context
	// upstream returns the owner's own proxy for an address, if they have one.
	upstream func(*url.URL) (*url.URL, error)

	mu       sync.Mutex
	verdicts map[string]func() error
}

// serveProxy serves one on a listener, until stop is called.
func serveProxy(listener net.Listener, owner proc.Env, gate Gate) (stop func()) {
	variable := func(name string) string {
		if value := owner.Get(name); value != "" {
			return value
		}
		return owner.Get(strings.ToLower(name))
	}
	owners := httpproxy.Config{HTTPProxy: variable("HTTP_PROXY"), HTTPSProxy: variable("HTTPS_PROXY"), NoProxy: variable("NO_PROXY")}
	life, cancel := context.WithCancel(context.Background())
	p := &proxy{gate: gate, life: life, upstream: owners.ProxyFunc(), verdicts: map[string]func() error{}}
	server := &http.Server{Handler: p, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(listener) }() // it ends with the listener
	return func() {
		cancel()
		_ = server.Close()
	}
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host := strings.ToLower(r.URL.Hostname())
	if host == "" {
		http.Error(w, "teamroom: this is the sandbox's proxy", http.StatusBadRequest)
		return
	}
	checked, err := p.admit(r.Context(), host)
	if err != nil {
		http.Error(w, fmt.Sprintf("teamroom: the sandbox blocked %s: %v", host, err), http.StatusForbidden)
		return
	}
	// A name that was let through for its addresses is not looked up again, as it could then lead elsewhere.
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		if name, port, err := net.SplitHostPort(address); err == nil && checked.IsValid() && strings.EqualFold(name, host) {
			address = net.JoinHostPort(checked.String(), port)
		}
		return (&net.Dialer{}).DialContext(ctx, network, address)
	}
	if r.Method == http.MethodConnect {
		p.tunnel(w, r, dial)
		return
	}
	transport := &http.Transport{DialContext: dial, DisableKeepAlives: true, Proxy: func(r *http.Request) (*url.URL, error) { return p.upstream(r.URL) }}
	forward := httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: transport, ErrorLog: log.New(io.Discard, "", 0)}
	forward.ServeHTTP(w, r)
}

// admit returns why a host is blocked, if it is. For one that is allowed for being public, it returns an address.
func (p *proxy) admit(ctx context.Context, host string) (netip.Addr, error) {
	if p.gate.Public {
		addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip4", host)
		private := func(address netip.Addr) bool { return !netaddr.Public(address) }
		if err == nil && len(addresses) > 0 && !slices.ContainsFunc(addresses, private) {
			return addresses[0].Unmap(), nil
		}
	}
	if p.gate.Ask == nil {
		return netip.Addr{}, errors.New("this command has no network")
	}
	p.mu.Lock()
	verdict := p.verdicts[host]
	if verdict == nil {
		verdict = sync.OnceValue(func() error { return p.gate.Ask(p.life, host) })
		p.verdicts[host] = verdict
	}
	p.mu.Unlock()
	return netip.Addr{}, verdict()
}

type dialer func(ctx context.Context, network, address string) (net.Conn, error)

// tunnel answers CONNECT, by which a command reaches an HTTPS host.
func (p *proxy) tunnel(w http.ResponseWriter, r *http.Request, dial dialer) {
	remote, err := p.connect(r.Context(), r.URL.Host, dial)
	if err != nil {
		http.Error(w, "teamroom: cannot connect to "+r.URL.Host, http.StatusBadGateway)
		return
	}
	defer remote.Close()
	local, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer local.Close()
	defer context.AfterFunc(p.life, func() { _ = remote.Close() })()
	if _, err := io.WriteString(local, "HTTP/1.1 200 Connected\r\n\r\n"); err != nil {
		return
	}
	// The tunnel ends when either side does, whatever the cause.
	go func() {
		_, _ = io.Copy(remote, buffered)
		_ = remote.Close()
	}()
	_, _ = io.Copy(local, remote)
}

// connect opens a connection to an address, through the owner's own proxy if they have one.
func (p *proxy) connect(ctx context.Context, address string, dial dialer) (net.Conn, error) {
	upstream, err := p.upstream(&url.URL{Scheme: "https", Host: address})
	if err != nil {
		return nil, err
	}
	if upstream == nil {
		return dial(ctx, "tcp", address)
	}
	conn, err := dial(ctx, "tcp", upstream.Host)
	if err != nil {
		return nil, err
	}
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if upstream.User != nil {
		password, _ := upstream.User.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(upstream.User.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), request)
	if err == nil && response.StatusCode != http.StatusOK {
		err = errors.New(response.Status)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}
