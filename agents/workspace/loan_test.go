package workspace

import (
	"reflect"
	"testing"
)

func TestALoanChangesOnlyWhatItNames(t *testing.T) {
	before := Setup{Command: "make", Lent: []string{".env"}, Paths: []string{"/b"}, Unsandboxed: true}
	for name, test := range map[string]struct {
		loan Loan
		want Setup
	}{
		"nothing": {Loan{}, before},
		"patterns are replaced, and paths added": {
			Loan{Patterns: []string{"*.pem"}, Paths: []string{"/b", "/a"}},
			Setup{Command: "make", Lent: []string{"*.pem"}, Paths: []string{"/a", "/b"}, Unsandboxed: true},
		},
		"localhost is lent by name":  {Loan{Clear: true, Localhost: true}, Setup{Command: "make", Localhost: true}},
		"clearing keeps the command": {Loan{Clear: true, Paths: []string{"/a"}}, Setup{Command: "make", Paths: []string{"/a"}}},
	} {
		if got := test.loan.Apply(before); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}
