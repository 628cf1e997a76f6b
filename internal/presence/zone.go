package presence

import (
	"os"
	"strings"
	"sync"
	"time"

	"teamroom/internal/base/lazyregexp"
)

// Zone is a time zone.
type Zone struct {
	// Name is as in "Europe/Berlin", if it is known.
	Name string `cbor:"1,keyasint,omitempty"`
	// Offset is the seconds east of UTC when it was told. It serves a machine that does not know the name.
	Offset int `cbor:"2,keyasint,omitzero"`
}

// zoneName keeps a name that a teammate has sent from being any path.
var zoneName = lazyregexp.New(`^[A-Z][\w+-]{0,30}(/[A-Z][\w+-]{0,30}){0,2}$`)

// loaded has the *time.Location of each name that has been found.
var loaded sync.Map

func load(name string) (*time.Location, bool) {
	if location, found := loaded.Load(name); found {
		return location.(*time.Location), true
	}
	if !zoneName.MatchString(name) || name == "Local" { // Go takes that for this machine's own
		return nil, false
	}
	location, err := time.LoadLocation(name)
	if err != nil {
		return nil, false
	}
	loaded.Store(name, location)
	return location, true
}

// Reads returns an instant as a clock in the zone shows it.
func (z Zone) Reads(instant time.Time) time.Time {
	if location, known := load(z.Name); known {
		return instant.In(location)
	}
	return instant.In(time.FixedZone("", z.Offset))
}

// MachineZone returns this machine's zone. Unlike time.Local, it follows a change that is made while the daemon runs.
func MachineZone(now time.Time) Zone {
	var zone Zone
	name := machineZoneName()
	if location, known := load(name); known {
		zone.Name = name
		now = now.In(location)
	}
	_, zone.Offset = now.Zone()
	return zone
}

// machineZoneName reads TZ, or else where /etc/localtime leads. It may be empty, or no zone's name.
func machineZoneName() string {
	setting, isSet := os.LookupEnv("TZ")
	if !isSet {
		setting, _ = os.Readlink("/etc/localtime") // a copy has no name
	}
	if _, name, isPath := strings.Cut(setting, "zoneinfo/"); isPath {
		return name
	}
	return strings.TrimPrefix(setting, ":")
}
