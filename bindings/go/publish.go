package parabiont

// #include <parabiont.h>
import "C"

import "time"

// SurfaceParts are the segments of a surface name.
type SurfaceParts struct {
	Time      string `json:"time"`    // 20260514t064148z, 2026-05-14t06-41-48z or 2026-05-14.
	Context   string `json:"context"` // A capsule's purpose.
	Profile   string `json:"profile"` // A capsule's audience.
	Priority  string `json:"priority"`
	Extension string `json:"extension,omitempty"` // Keeps names apart, and is never compared.
}

// A Surface is a name that follows the grammar. It labels an object and proves nothing about it.
type Surface struct {
	SurfaceParts
	Name      string `json:"name"`
	Preferred bool   `json:"preferred"` // It also keeps the preferred lengths: 180 in all, and 32 a segment.
}

// ParseSurface checks and splits a surface name.
func ParseSurface(name string) (Surface, error) {
	return answer[Surface](nil, func(c *call) status {
		return C.parabiont_surface_parse(chars(name), size(name), &c.out, &c.err)
	})
}

// BuildSurface checks and joins a surface name.
func BuildSurface(parts SurfaceParts) (Surface, error) {
	return answer[Surface](parts, func(c *call) status {
		return C.parabiont_surface_build(c.options, c.optionsLen, &c.out, &c.err)
	})
}

// A Notification announces a published object, and proves nothing. encoding/json gives its wire form.
type Notification struct {
	FromAgent string               `json:"from_agent,omitempty"`
	ToAgent   string               `json:"to_agent,omitempty"`
	PollType  string               `json:"poll_type,omitempty"`
	Metadata  NotificationMetadata `json:"metadata"`
}

// NotificationMetadata is what a notification announces.
type NotificationMetadata struct {
	EnvelopeName      string   `json:"envelope_name"`
	EnvelopeRef       string   `json:"envelope_ref,omitempty"` // Where the sender put it. No receiver follows this.
	Schema            string   `json:"schema,omitempty"`
	VerificationState Progress `json:"verification_state,omitempty"`
}

// PublishOptions are the options of [Publish].
type PublishOptions struct {
	Priority  string    `json:"priority,omitempty"`   // "normal" by default. A parcel's is sealed.
	FromAgent string    `json:"from_agent,omitempty"` // The sender's name, for the notification.
	Now       time.Time `json:"now,omitempty"`        // When it must be fresh; the system's time by default.
}

// Publish puts a fresh signed object into a delivery folder, whole or not at all.
func Publish(object []byte, folder string, options *PublishOptions) (Notification, error) {
	return answer[Notification](options, func(c *call) status {
		return C.parabiont_publish(chars(object), size(object), chars(folder), size(folder),
			c.options, c.optionsLen, &c.out, &c.err)
	})
}
