package room

// UsageError says that a command was put wrongly, as against one that failed.
type UsageError string

func (e UsageError) Error() string { return string(e) }
