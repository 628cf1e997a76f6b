// Package rows turns a team's state into the rows of package api that more than one feature gives: messages, spaces,
// threads, members, agents and approvals.
package rows
