package check

import "github.com/mqesim/mqesim/topologies/mqsc"

// Severity is how much a finding matters. The lesser is the graver.
type Severity uint8

// The severities.
const (
	Error Severity = iota
	Warning
	Note
)

// SeverityWords are the severities as users write them, indexed by Severity.
var SeverityWords = []string{"error", "warning", "note"}

func (s Severity) String() string { return SeverityWords[s] }

// MarshalText gives the word.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Code names a kind of finding. Users' files hold codes, so one never changes.
type Code string

// The codes. Those of dead ends are the reasons that a run would give.
const (
	Loop          Code = "loop"
	NoRoute       Code = "no_route"
	UnknownQueue  Code = "unknown_queue"
	Unreachable   Code = "unreachable"
	NotPulled     Code = "not_pulled"
	NothingToPull Code = "nothing_to_pull"
	AliasClash    Code = "alias_clash"
	TooWeak       Code = "too_weak"
	ShutOut       Code = "shut_out"
	NoCertificate Code = "no_certificate"

	HiddenDefinition  Code = "hidden_definition"
	AliasHidesQMgr    Code = "alias_hides_qmgr"
	UnstagedRelay     Code = "unstaged_relay"
	VolatileStore     Code = "volatile_store"
	SizeShrinks       Code = "size_shrinks"
	ExpiresBeforePoll Code = "expires_before_poll"
	PutDisabled       Code = "put_disabled"
	PullsOnce         Code = "pulls_once"
	HeldBack          Code = "held_back"
	BusyPeer          Code = "busy_peer"
	BorrowedChannel   Code = "borrowed_channel"
	DefaultLoop       Code = "default_loop"
	IdleFallback      Code = "idle_fallback"
	InTheClear        Code = "in_the_clear"
	UnusedAccept      Code = "unused_accept"

	NoReturnRoute        Code = "no_return_route"
	SinglePointOfFailure Code = "single_point_of_failure"
	FailoverReorders     Code = "failover_reorders"

	BadCommand       = Code(mqsc.BadCommand)
	FailedCommand    = Code(mqsc.FailedCommand)
	UnfilledVariable = Code(mqsc.UnfilledVariable)
	Placeholder      = Code(mqsc.Placeholder)
	RepeatedDump     = Code(mqsc.RepeatedDump)
	EmptyScript      = Code(mqsc.EmptyScript)
	UnknownAttribute = Code(mqsc.UnknownAttribute)
	UnreadFile       = Code(mqsc.UnreadFile)
	UnknownNamelist  = Code(mqsc.UnknownNamelist)
	AmbiguousChannel = Code(mqsc.AmbiguousChannel)
	AddressMismatch  = Code(mqsc.AddressMismatch)
	NotModelled      = Code(mqsc.NotModelled)

	NoReceiver        Code = "no_receiver"
	BadXmitQ          Code = "bad_xmitq"
	UnservedXmitQ     Code = "unserved_xmitq"
	NoRepository      Code = "no_repository"
	NotJoined         Code = "not_joined"
	UnknownPartner    Code = "unknown_partner"
	NoRestart         Code = "no_restart"
	StoppedChannel    Code = "stopped_channel"
	NoDeadLetterQueue Code = "no_dead_letter_queue"
	SilentDiscard     Code = "silent_discard"
	NotInCluster      Code = "not_in_cluster"
	ReplyAlias        Code = "reply_alias"

	MQeName        Code = "mqe_name"
	MQePattern     Code = "mqe_pattern"
	MQePullThrough Code = "mqe_pull_through"
	MQeFailover    Code = "mqe_failover"
)

// Rule describes a code.
type Rule struct {
	Code     Code
	Severity Severity
	Title    string
	// Strict marks one that is only looked for with Options.StrictMQe.
	Strict bool
}

// Rules has every code.
var Rules = []Rule{
	{Loop, Error, "Messages go round in a circle", false},
	{NoRoute, Error, "A definition sends messages to where there is no way on", false},
	{UnknownQueue, Error, "A remote queue stands for a queue that does not exist", false},
	{Unreachable, Error, "A connection cannot open a channel", false},
	{NotPulled, Error, "Messages are kept, and never pulled", false},
	{NothingToPull, Error, "A home-server queue has nothing to pull from", false},
	{AliasClash, Error, "One name has two meanings", false},
	{TooWeak, Error, "A route has less protection than a queue on it demands", false},
	{ShutOut, Error, "A queue's allow leaves out a sender that is defined", false},
	{NoCertificate, Error, "A queue manager needs a certificate, and cannot register", false},
	{HiddenDefinition, Warning, "A definition is never used, since another always comes first", false},
	{AliasHidesQMgr, Warning, "An alias takes the messages of a queue manager of that name", false},
	{UnstagedRelay, Warning, "Stored messages move only while two hops are up at once", false},
	{VolatileStore, Warning, "Messages in transit rest where a failure loses them", false},
	{SizeShrinks, Warning, "A queue stores messages that are too large for a later one", false},
	{ExpiresBeforePoll, Warning, "Messages can expire between two polls", false},
	{PutDisabled, Warning, "A route runs into a queue that refuses every message", false},
	{PullsOnce, Warning, "A home-server queue pulls only at start-up", false},
	{HeldBack, Warning, "A schedule may hold messages back for ever", false},
	{BusyPeer, Warning, "Several masters dial a peer listener, which serves one at a time", false},
	{BorrowedChannel, Warning, "A connection works only while the other end has a channel open", false},
	{DefaultLoop, Warning, "Messages for an unknown name go round in a circle", false},
	{IdleFallback, Warning, "Messages do not fail over, though via is a list", false},
	{InTheClear, Warning, "Protected messages cross a hop with no protection", false},
	{UnusedAccept, Warning, "An [[accept]] matches no finding", false},
	{NoReturnRoute, Note, "Replies have no way back", false},
	{SinglePointOfFailure, Note, "Routes have no way round a queue manager", false},
	{FailoverReorders, Note, "A failover can change the order of messages", false},
	{BadCommand, Error, "An MQSC command cannot be read", false},
	{UnfilledVariable, Error, "An MQSC command holds a template's variable", false},
	{NoReceiver, Error, "A channel has no partner that fits", false},
	{AmbiguousChannel, Error, "A channel fits several queue managers", false},
	{BadXmitQ, Error, "XMITQ or DEFXMITQ names no transmission queue", false},
	{UnservedXmitQ, Error, "No channel empties a transmission queue", false},
	{NoRepository, Error, "A cluster has no full repository", false},
	{NotJoined, Error, "A member of a cluster never learns of the others", false},
	{FailedCommand, Warning, "The queue manager would refuse an MQSC command", false},
	{UnknownAttribute, Warning, "A command is run without an attribute that this version does not know", false},
	{Placeholder, Warning, "What may be a template's variable is read as written", false},
	{RepeatedDump, Warning, "A queue manager has more than one dump", false},
	{EmptyScript, Warning, "An MQSC file has nothing in it", false},
	{UnreadFile, Warning, "A file with MQSC among other text is not read", false},
	{UnknownNamelist, Warning, "A namelist of clusters is not defined", false},
	{AddressMismatch, Warning, "A channel's name and its address point to different places", false},
	{UnknownPartner, Warning, "A channel leads outside the scripts", false},
	{NoRestart, Warning, "Nothing starts a channel again once it has ended", false},
	{StoppedChannel, Warning, "A channel waits for an operator", false},
	{NoDeadLetterQueue, Warning, "A queue manager that receives has no dead-letter queue", false},
	{SilentDiscard, Warning, "Messages that cannot be delivered are thrown away", false},
	{NotInCluster, Warning, "A queue is advertised in a cluster that its owner is not in", false},
	{ReplyAlias, Note, "A remote queue works only as a reply-to alias", false},
	{NotModelled, Note, "Something that could affect delivery is not modelled", false},
	{MQeName, Error, "MQe does not allow this name", true},
	{MQePattern, Error, "MQe does not allow a pattern among destinations", true},
	{MQePullThrough, Error, "MQe pulls only messages for the puller's own queues", true},
	{MQeFailover, Error, "MQe allows only one via", true},
}

func ruleOf(code Code) (Rule, bool) {
	for _, rule := range Rules {
		if rule.Code == code {
			return rule, true
		}
	}
	return Rule{}, false
}
