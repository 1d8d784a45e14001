package change

import (
	"context"
	"maps"
	"slices"

	"github.com/agentsmode/agents-mode/internal/git"
)

// UsualBase returns the full name of the ref that the commits of head usually go into, or "". That is the default
// branch of the usual remote, or of upstream where that is nearer, or else the local main or master.
// A tag of the same name cannot pose as it.
func UsualBase(ctx context.Context, repo git.Repo, head string) (string, error) {
	remotes, err := repo.Remotes(ctx, true)
	if err != nil {
		return "", err
	}
	if len(remotes) == 0 {
		locals, err := repo.Lines(ctx, "for-each-ref", "--format=%(refname)", git.Branches+"main", git.Branches+"master")
		for _, name := range locals {
			if name == git.Branches+"main" || name == git.Branches+"master" {
				return name, nil
			}
		}
		return "", err
	}
	usual, upstream := usualRemote(ctx, repo, remotes), remotes[git.Upstream]
	if upstream.Default != "" && isNearer(ctx, repo, Target{Head: head}.head(), upstream, usual) {
		usual = upstream
	}
	return usual.Tracking(usual.Default), nil
}

// usualRemote prefers origin, and then the remote that the local main or master follows.
func usualRemote(ctx context.Context, repo git.Repo, remotes map[string]git.Remote) git.Remote {
	names := []string{"origin"}
	if len(remotes) > 1 && remotes["origin"].Default == "" {
		names, _ = repo.Lines(ctx, "for-each-ref", "--format=%(upstream:remotename)", git.Branches+"main", git.Branches+"master")
	}
	names = append(names, slices.Sorted(maps.Keys(remotes))...)
	return remotes[names[slices.IndexFunc(names, func(name string) bool { return remotes[name].Default != "" })]]
}

// isNearer reports whether head has left the default branch of one remote later than that of another.
func isNearer(ctx context.Context, repo git.Repo, head string, one, other git.Remote) bool {
	// What cannot be told is not nearer, and finding the change reports the error.
	first, _ := repo.MergeBase(ctx, one.Tips[one.Default], head)
	second, _ := repo.MergeBase(ctx, other.Tips[other.Default], head)
	if first == second || first == "" || second == "" {
		return first != "" && second == ""
	}
	isLater, _ := repo.Unreplaced().Contains(ctx, first, second)
	return isLater
}
