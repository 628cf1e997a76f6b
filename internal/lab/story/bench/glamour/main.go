// Glamour is the floor for a command's start: a program that only imports it.
package main

import _ "charm.land/glamour/v2"

func main() {}
