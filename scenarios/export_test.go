package scenarios

// RecordUpTo is Record with another bound on the runs whose packets are followed.
var RecordUpTo = record
