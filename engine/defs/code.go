package defs

import "strconv"

// Code is an IBM MQ reason code. The zero Code is none.
type Code uint16

// The codes that the model gives.
const (
	CodeAliasBaseType        Code = 2001
	CodeGetInhibited         Code = 2016
	CodeTooBigForQueue       Code = 2030
	CodeTooBigForQMgr        Code = 2031
	CodePersistentNotAllowed Code = 2048
	CodePutInhibited         Code = 2051
	CodeQueueFull            Code = 2053
	CodeNoSpace              Code = 2056
	CodeUnknownAliasBase     Code = 2082
	CodeUnknownObject        Code = 2085
	CodeUnknownQMgr          Code = 2087
	CodeXmitQType            Code = 2091
	CodeXmitQUsage           Code = 2092
	CodeRemoteName           Code = 2184
	CodeClusterResolution    Code = 2189
	CodeUnknownXmitQ         Code = 2196
	CodeUnknownDefaultXmitQ  Code = 2197
	CodeDefaultXmitQType     Code = 2198
	CodeDefaultXmitQUsage    Code = 2199
	CodeTooBigForChannel     Code = 2218
	CodeNoHeader             Code = 2260
	CodeClusterPutInhibited  Code = 2268
	CodeBackoutThreshold     Code = 2362
)

var codes = map[Code]struct {
	name   string
	reason Reason
}{
	CodeAliasBaseType:        {"ALIAS_BASE_Q_TYPE_ERROR", UnknownQueue},
	CodeGetInhibited:         {"GET_INHIBITED", NotAuthorized},
	CodeTooBigForQueue:       {"MSG_TOO_BIG_FOR_Q", TooLarge},
	CodeTooBigForQMgr:        {"MSG_TOO_BIG_FOR_Q_MGR", TooLarge},
	CodePersistentNotAllowed: {"PERSISTENT_NOT_ALLOWED", PersistentNotAllowed},
	CodePutInhibited:         {"PUT_INHIBITED", PutDisabled},
	CodeQueueFull:            {"Q_FULL", QueueFull},
	CodeNoSpace:              {"Q_SPACE_NOT_AVAILABLE", DiskFull},
	CodeUnknownAliasBase:     {"UNKNOWN_ALIAS_BASE_Q", UnknownQueue},
	CodeUnknownObject:        {"UNKNOWN_OBJECT_NAME", UnknownQueue},
	CodeUnknownQMgr:          {"UNKNOWN_REMOTE_Q_MGR", NoRoute},
	CodeXmitQType:            {"XMIT_Q_TYPE_ERROR", NoRoute},
	CodeXmitQUsage:           {"XMIT_Q_USAGE_ERROR", NoRoute},
	CodeRemoteName:           {"REMOTE_Q_NAME_ERROR", UnknownQueue},
	CodeClusterResolution:    {"CLUSTER_RESOLUTION_ERROR", NoRoute},
	CodeUnknownXmitQ:         {"UNKNOWN_XMIT_Q", NoRoute},
	CodeUnknownDefaultXmitQ:  {"UNKNOWN_DEF_XMIT_Q", NoRoute},
	CodeDefaultXmitQType:     {"DEF_XMIT_Q_TYPE_ERROR", NoRoute},
	CodeDefaultXmitQUsage:    {"DEF_XMIT_Q_USAGE_ERROR", NoRoute},
	CodeTooBigForChannel:     {"MSG_TOO_BIG_FOR_CHANNEL", TooLarge},
	CodeNoHeader:             {"XQH_ERROR", NoRoute},
	CodeClusterPutInhibited:  {"CLUSTER_PUT_INHIBITED", PutDisabled},
	CodeBackoutThreshold:     {"BACKOUT_THRESHOLD_REACHED", BackedOut},
}

// Reason is the reason that goes with the code.
func (c Code) Reason() Reason { return codes[c].reason }

func (c Code) String() string { return strconv.Itoa(int(c)) + " MQRC_" + codes[c].name }
