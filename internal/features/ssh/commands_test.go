package ssh_test

import (
	"testing"

	"teamroom/internal/features/ssh"
	"teamroom/internal/lab/harness"
)

func TestThePortIsOffUntilItIsTurnedOn(t *testing.T) {
	m := harness.New(t)
	if out, err := m.Try("ssh on"); err == nil {
		t.Errorf("a machine on no tailnet printed %q", out)
	}
	m.Expect("ssh list", "The SSH port is off.")
	m.Expect("ssh off", "The SSH port is closed.")
	m.Refuse("ssh approve 123456", "no device waits with that code")
	m.Refuse("ssh revoke phone", "there is no device")
}

func TestAWaitingDeviceHasACardWhoseActionsWork(t *testing.T) {
	m := harness.New(t)
	for _, action := range ssh.CardOfWaiting("n1", "phone", "012345").Actions {
		if err := m.CheckAction(action); err != nil {
			t.Errorf("%s: %v", action.Label, err)
		}
	}
}
