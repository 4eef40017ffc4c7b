"""Finds the calls that give a target its inputs."""
