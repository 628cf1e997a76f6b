package sandbox_test

import (
	"strings"
	"testing"

	"teamroom/agents/sandbox"
	"teamroom/internal/base/proc"
)

func TestSeatbeltOpensLocalhostAndTheCertificateServiceOnlyWhereLent(t *testing.T) {
	for _, test := range []struct {
		policy                  sandbox.Policy
		localhost, certificates bool
	}{
		{sandbox.Policy{}, false, false},
		{sandbox.Policy{PublicHosts: true}, false, true},
		{sandbox.Policy{Localhost: true}, true, true},
	} {
		profile := sandbox.Seatbelt(test.policy, "127.0.0.1:4000")
		localhost := strings.Contains(profile, `(allow network-outbound (remote ip "localhost:*"))`)
		if localhost != test.localhost || strings.Contains(profile, "trustd") != test.certificates {
			t.Errorf("%+v has the profile\n%s", test.policy, profile)
		}
	}
}

func TestTheLimitsOfMacOSAreExplained(t *testing.T) {
	for output, want := range map[string]string{
		"listen tcp6 [::1]:0: bind: operation not permitted":          "--space weather --localhost",
		"Error: listen EPERM: operation not permitted 127.0.0.1:3000": "--space weather --localhost",
		"tls: failed to verify certificate: x509: OSStatus -26276":    "certificate service",
		"sandbox-exec: sandbox_apply: Operation not permitted":        "--disable-sandbox",
		"dial tcp 127.0.0.1:80: connect: connection refused":          "",
	} {
		got := strings.Join(sandbox.MacOSAdvice(sandbox.Policy{Space: "weather"}, output), "\n")
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%q gave %q", output, got)
		}
		if got := sandbox.MacOSAdvice(sandbox.Policy{Localhost: true}, output); strings.Contains(strings.Join(got, ""), "--localhost") {
			t.Errorf("with localhost lent, %q gave %q", output, got)
		}
	}
}

func TestTheOwnersCertificatesAreKept(t *testing.T) {
	for own, want := range map[string]string{"": "/etc/ssl/cert.pem", "/company.pem": "/company.pem"} {
		if got := sandbox.WithMacOSCertificates(proc.Env{"SSL_CERT_FILE=" + own}).Get("SSL_CERT_FILE"); got != want {
			t.Errorf("the file is %q, want %q", got, want)
		}
	}
}
