// Command empty does nothing, to show what starting any Go program costs.
package main

func main() {}
