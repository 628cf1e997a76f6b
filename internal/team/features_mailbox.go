package team

import (
	"teamroom/internal/features/mail"
	"teamroom/internal/serve"
	peers "teamroom/sync"
	"teamroom/sync/mailbox"
)

func startMailbox(*Set) registrar {
	return func(r *serve.Registry, t *Team) {
		mail.Register(r, mail.Deps{Store: t.Store, Identity: t.Mesh.Mail.Identity, Carrier: t.Mesh.Mail.Carrier, Online: t.Mesh.Online})
	}
}

// makeMail gives the mesh what it needs to use the team's mailbox, and to be it.
func (t *Team) makeMail() error {
	identity, err := mailbox.NewIdentity(t.ID(), t.key)
	if err != nil {
		return err
	}
	t.Mesh.Mail = &peers.Mail{Identity: identity, Carrier: mailbox.NewCarrier(t.Store, t.path(mailFolder), t.log), Files: t.Files}
	t.Files.ExpectByMail = t.Mesh.ExpectByMail
	return nil
}
