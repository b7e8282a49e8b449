package occupancy_test

import (
	"os"
	"testing"

	"github.com/activework/activework/internal/sys/occupancy"
)

func TestTwoIdentitiesNameOneProcess(t *testing.T) {
	t.Parallel()
	type id = occupancy.Identity
	for name, c := range map[string]struct {
		a, b id
		want bool
	}{
		"the host was renamed":     {id{PID: 7, Host: "a", Started: "1"}, id{PID: 7, Host: "b", Started: "1"}, true},
		"the pid was reused":       {id{PID: 7, Host: "a", Started: "1"}, id{PID: 7, Host: "a", Started: "2"}, false},
		"another pid":              {id{PID: 7, Host: "a", Started: "1"}, id{PID: 8, Host: "a", Started: "1"}, false},
		"no start time, one host":  {id{PID: 7, Host: "a"}, id{PID: 7, Host: "a"}, true},
		"no start time, two hosts": {id{PID: 7, Host: "a"}, id{PID: 7, Host: "b"}, false},
	} {
		if got := c.a.Is(c.b); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAProcessIsDeadOnlyIfThisMachineCanTell(t *testing.T) {
	t.Parallel()
	self, err := occupancy.Identify(os.Getpid())
	if err != nil {
		t.Fatal(err)
	}
	isThisHost := func(name string) bool { return name == self.Host }
	for name, c := range map[string]struct {
		id          occupancy.Identity
		alive, dead bool
	}{
		"this process":       {self, true, false},
		"its pid was reused": {occupancy.Identity{PID: self.PID, Host: self.Host, Started: "1"}, false, true},
		"on another machine": {occupancy.Identity{PID: self.PID, Host: "not " + self.Host, Started: "1"}, false, false},
		"no start time":      {occupancy.Identity{PID: self.PID, Host: self.Host}, false, false},
		"no pid":             {occupancy.Identity{Host: self.Host}, false, false},
	} {
		if alive, dead := c.id.Alive(), c.id.Dead(isThisHost); alive != c.alive || dead != c.dead {
			t.Errorf("%s: alive %t, dead %t", name, alive, dead)
		}
	}
}
