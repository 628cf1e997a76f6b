package sandbox

import (
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
)

// Seatbelt cannot give a command a localhost of its own, cannot hold the certificate service to the proxy, and does not
// start within itself. A command that meets one of these limits fails with words that name none of them.

var (
	nestedSandbox  = lazyregexp.New(`sandbox_apply: Operation not permitted`)
	noLocalhost    = lazyregexp.New(`(?i)\b(bind|connect): operation not permitted|\b(listen|connect) EPERM`)
	noCertificates = lazyregexp.New(`x509: OSStatus -26276`)
)

// MacOSAdvice returns a sentence for each limit of a policy on macOS that a command's output shows it to have met.
func MacOSAdvice(policy Policy, output string) []string {
	var advice []string
	if nestedSandbox.MatchString(output) {
		advice = append(advice, "macOS starts no sandbox within another. "+
			"Run that tool without its own, as with `swift build --disable-sandbox`; teamroom's still holds.")
	}
	if policy.Localhost {
		return advice
	}
	allow := " Its owner can allow it with `teamroom space lend --space " + policy.Space + " --localhost`."
	if noLocalhost.MatchString(output) {
		advice = append(advice, "The sandbox keeps commands from this Mac's localhost, where its owner's own servers are too."+allow)
	}
	if noCertificates.MatchString(output) {
		advice = append(advice, "The sandbox keeps commands from macOS's certificate service, which Go before 1.27 needs for HTTPS."+allow)
	}
	return advice
}

// WithMacOSCertificates has Go from 1.27 on check certificates against macOS's file of them, or the one that is named
// already. It would otherwise ask the certificate service.
func WithMacOSCertificates(env proc.Env) proc.Env {
	if env.Get("SSL_CERT_FILE") == "" {
		env = env.With("SSL_CERT_FILE=/etc/ssl/cert.pem")
	}
	// The default depends on the version in a project's go.mod.
	return env.With("GODEBUG=x509sslcertoverrideplatform=1")
}
