package consumer

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"reflect"
	"regexp"
	"slices"
	"time"

	"glassbroker/broker/events"
	"glassbroker/broker/metadata"
)

// Profile is what a member has said about itself.
type Profile struct {
	InstanceID, RackID   *string
	ClientID, ClientHost string
	Topics               []string // in order
	Regex                string   // empty for none
	Assignor             *string
	RebalanceTimeout     time.Duration
	Classic              *Classic // nil unless the member speaks the classic protocol
}

// Changes is the part of a Profile that one request has. What is nil stays as it was.
type Changes struct {
	InstanceID, RackID   *string
	ClientID, ClientHost string
	Topics               []string
	Regex                *string
	Assignor             *string
	RebalanceTimeout     *time.Duration
	Classic              *Classic // but nil here says that the member does not speak that protocol

	// MaySee keeps a regular expression from matching topics that are hidden from this client.
	MaySee func(topic string) bool
}

func (p Profile) with(c Changes) Profile {
	p.InstanceID = cmp.Or(c.InstanceID, p.InstanceID)
	p.RackID = cmp.Or(c.RackID, p.RackID)
	p.ClientID = c.ClientID
	p.ClientHost = c.ClientHost
	p.Regex = *cmp.Or(c.Regex, &p.Regex)
	p.Assignor = cmp.Or(c.Assignor, p.Assignor)
	p.RebalanceTimeout = *cmp.Or(c.RebalanceTimeout, &p.RebalanceTimeout)
	p.Classic = c.Classic
	if c.Topics != nil {
		p.Topics = slices.Compact(slices.Sorted(slices.Values(c.Topics)))
	}
	return p
}

// subscriptions is what all the members want together.
type subscriptions struct {
	// How many members name each topic, regular expression and assignor.
	topics, regexes, assignors map[string]int
	matches                    map[string]*match
	// hash sums up the subscribed topics' ids and sizes, as they were at the last group epoch.
	hash int64
	// checked is the version of the image for which the hash is known to be right.
	checked int64
}

// match is the topics that a regular expression stood for in one version of the image.
type match struct {
	topics  []string
	version int64
}

// unchecked is a version that no image has.
const unchecked = -1

func newSubscriptions() subscriptions {
	return subscriptions{
		topics: map[string]int{}, regexes: map[string]int{}, assignors: map[string]int{},
		matches: map[string]*match{}, checked: unchecked,
	}
}

func (s *subscriptions) count(p Profile, change int) {
	add := func(counts map[string]int, name string) {
		counts[name] += change
		if counts[name] == 0 {
			delete(counts, name)
		}
	}
	for _, name := range p.Topics {
		add(s.topics, name)
	}
	if p.Regex != "" {
		add(s.regexes, p.Regex)
	}
	if p.Assignor != nil {
		add(s.assignors, *p.Assignor)
	}
}

// update notes what a member says, and bumps the group epoch if the target may be stale:
// because of that, or because a topic has grown, appeared or gone.
func (g *Group) update(now time.Time, m *member, changes Changes) {
	old := m.Profile
	assignor := g.chooseAssignor()
	updated := old.with(changes)
	if !reflect.DeepEqual(old, updated) {
		g.withdraw(m)
		m.Profile = updated
		g.enrol(m)
		g.storeMember(m)
	}
	rematched := g.match(now, m.Regex, changes.MaySee)
	resubscribed := !slices.Equal(old.Topics, m.Topics) || old.Regex != m.Regex
	switch {
	case resubscribed && m.epoch == joining && m.target == nil:
		g.bumpEpoch(events.Groups.Info("consumer-joined", "{member} joins group {group} from {host}, and subscribes to {topics}",
			"member", m.ID, "group", g.ID, "host", m.ClientHost, "topics", m.subscription()))
	case resubscribed:
		g.bumpEpoch(events.Groups.Info("subscription-changed", "{member} of group {group} now subscribes to {topics}",
			"member", m.ID, "group", g.ID, "topics", m.subscription()))
	case assignor != g.chooseAssignor():
		g.bumpEpoch(events.Groups.Info("assignor-changed", "the members of group {group} now prefer the assignor {assignor}",
			"group", g.ID, "assignor", g.chooseAssignor()))
	case rematched:
		g.bumpEpoch(events.Groups.Info("regex-rematched", "{regex} now matches {topics} for group {group}",
			"regex", m.Regex, "topics", shortList(g.subscriptions.matches[m.Regex].topics), "group", g.ID))
	default:
		g.followTopics()
	}
}

func (p Profile) subscription() string {
	if p.Regex == "" {
		return shortList(p.Topics)
	}
	return shortList(append([]string{"/" + p.Regex + "/"}, p.Topics...))
}

func (g *Group) followTopics() {
	version := g.Image().Version
	if g.subscriptions.checked == version {
		return
	}
	g.subscriptions.checked = version
	if g.subscriptions.hash != g.hashTopics() {
		g.bumpEpoch(events.Groups.Info("topics-changed", "a topic that group {group} subscribes to has grown, appeared or gone",
			"group", g.ID))
	}
}

// hashTopics is 0 for no topics. It is stored, so the next coordinator notices what changed in between.
func (g *Group) hashTopics() int64 {
	topics := g.subscribedTopics()
	if len(topics) == 0 {
		return 0
	}
	hash := fnv.New64a()
	for _, t := range topics {
		fmt.Fprintln(hash, t.id, t.partitions)
	}
	return int64(hash.Sum64())
}

// match brings a regular expression's topics up to date, and reports whether they have changed.
// A classic consumer does this itself, and has to fetch the metadata of every topic for it.
func (g *Group) match(now time.Time, regex string, maySee func(topic string) bool) (changed bool) {
	image := g.Image()
	old := g.subscriptions.matches[regex]
	if regex == "" || old != nil && old.version == image.Version {
		return false
	}
	pattern, _ := compile(regex) // Check has seen it
	matched := slices.DeleteFunc(image.TopicNames(), func(name string) bool { return !pattern.MatchString(name) || !maySee(name) })
	g.subscriptions.matches[regex] = &match{topics: matched, version: image.Version}
	if old != nil && slices.Equal(old.topics, matched) {
		return false
	}
	g.storeMatch(now, regex)
	return true
}

// compile makes a pattern that must match a whole name. Go's syntax is RE2, as Kafka's is.
func compile(regex string) (*regexp.Regexp, error) {
	if _, err := regexp.Compile(regex); err != nil {
		return nil, err // "a)(b" would be mended by the brackets below
	}
	return regexp.Compile("^(?:" + regex + ")$")
}

// subscribedTopics returns, in order of name, those that exist of the topics that any member wants.
func (g *Group) subscribedTopics() (topics []topic) {
	names := sortedKeys(g.subscriptions.topics)
	for regex := range g.subscriptions.regexes {
		names = append(names, g.matchesOf(regex)...)
	}
	slices.Sort(names)
	image := g.Image()
	for _, name := range slices.Compact(names) {
		found := image.Topics[name]
		if found != nil {
			topics = append(topics, topic{found.ID, int32(len(found.Partitions))})
		}
	}
	return topics
}

func (g *Group) subscribedTopicsOf(m *member) map[metadata.UUID]bool {
	image := g.Image()
	ids := map[metadata.UUID]bool{}
	for _, name := range slices.Concat(m.Topics, g.matchesOf(m.Regex)) {
		found := image.Topics[name]
		if found != nil {
			ids[found.ID] = true
		}
	}
	return ids
}

func (g *Group) matchesOf(regex string) []string {
	found := g.subscriptions.matches[regex]
	if found == nil {
		return nil
	}
	return found.topics
}

// stillSubscribed leaves out of a target what a member no longer wants, since the next target may be a while.
func (g *Group) stillSubscribed(m *member, target Partitions) Partitions {
	topics := g.subscribedTopicsOf(m)
	return target.filter(func(p Partition) bool { return topics[p.TopicID] })
}

// Subscribed reports whether a member may be reading a topic.
func (g *Group) Subscribed(name string) bool {
	for regex := range g.subscriptions.regexes {
		if slices.Contains(g.matchesOf(regex), name) {
			return true
		}
	}
	return g.subscriptions.topics[name] > 0
}
