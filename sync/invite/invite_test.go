package invite_test

import (
	"net/netip"
	"strings"
	"testing"

	"teamroom/room"
	"teamroom/sync/invite"
)

func TestACodeSurvivesBeingPasted(t *testing.T) {
	for _, at := range []string{"100.64.0.1:0", "[fd7a:115c:a1e0::1]:0", "100.64.0.1:47970", "[fd7a:115c:a1e0::1]:47971"} {
		address := netip.MustParseAddrPort(at)
		want := invite.New(room.Address{IP: address.Addr(), Node: 7, Port: address.Port()}, invite.Identity{1})
		code := want.String()
		for _, pasted := range []string{
			code, strings.ToUpper(code), " `" + code + "`.\n", "teamroom join " + code,
			code[:20] + "\r\n> " + code[20:40] + " \u00a0\u200b" + code[40:], strings.NewReplacer("0", "O", "1", "l").Replace(code),
		} {
			if got, err := invite.Parse(pasted); err != nil || got != want {
				t.Errorf("Parse(%q) = %v, %v", pasted, got, err)
			}
		}
	}
}

func TestEveryTypoIsCaught(t *testing.T) {
	code := invite.New(room.Address{IP: netip.MustParseAddr("100.64.0.1")}, invite.Identity{}).String()
	for i := range code {
		for _, typo := range []string{code[:i], code[:i] + code[i+1:], code[:i] + "z" + code[i+1:], code[:i] + "u" + code[i+1:]} {
			if _, err := invite.Parse(typo); err == nil && typo != code {
				t.Errorf("%q passed for %q", typo, code)
			}
		}
	}
}
