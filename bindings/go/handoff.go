//go:build !parabiont_nostore

package parabiont

// #include <parabiont.h>
import "C"

import "time"

// HandoffOptions describe a handoff window. Every field is needed.
type HandoffOptions struct {
	Folder    string        `json:"folder"`         // The folder that the object was published to.
	Name      string        `json:"name"`           // Its name there: the notification's EnvelopeName.
	Window    time.Duration `json:"window_seconds"` // How long it may wait, from the first call.
	To        string        `json:"to"`             // The second folder.
	Preserved []string      `json:"preserved"`      // What carries over, for the record, such as "content".
}

// A Handoff says where a window stands.
type Handoff struct {
	State        HandoffState  `json:"state"`
	LapsesAt     time.Time     `json:"lapses_at"`
	Notification *Notification `json:"notification"` // For the second folder, from the call that moved it.
}

// HandOff opens a window in the sender's store on the first call. On a call after that has lapsed, it
// moves the object if it is still unclaimed.
func (s *Store) HandOff(options HandoffOptions) (Handoff, error) {
	return answer[Handoff](options, func(c *call) status {
		return C.parabiont_store_hand_off(s.ptr, c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}

// Publish is the package's [Publish], to every folder that a handoff has taken the object's line to.
func (s *Store) Publish(object []byte, folder string, options *PublishOptions) ([]Notification, error) {
	return answer[[]Notification](options, func(c *call) status {
		return C.parabiont_store_publish(s.ptr, chars(object), size(object), chars(folder), size(folder),
			c.options, c.optionsLen, &c.out, &c.err)
	}, s)
}
