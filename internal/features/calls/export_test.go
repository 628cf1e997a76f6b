package calls

// InvitationCard lets a test make the card of a teammate's call, which a machine on no tailnet never finds going on.
var InvitationCard = invitationCard
