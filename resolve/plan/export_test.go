package plan

// Tick lets the fuzzer tick without files.
var Tick = tick
