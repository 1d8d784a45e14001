package plan

// SetBox lets the fuzzer tick without files.
var SetBox = setBox
