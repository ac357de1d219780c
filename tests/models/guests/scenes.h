/* The scenes of scenes.S. */
#ifndef SCENES_H
#define SCENES_H

/* Rings with the argument, then with the sources of each interrupt. */
#define SCENE_MAILBOX 0
/* Core 0 loops `argument` times, rings, signals the sleeping core 1, and spins. */
#define SCENE_SIGNAL 1
/* Both cores count `argument` times under a lock, meet at a barrier and ring with the sum. */
#define SCENE_COUNT 2
/* Both cores walk through DDR, `argument` lines and twice that, and ring. */
#define SCENE_STREAM 3
/* Writes the argument to DBCR0. */
#define SCENE_RESET 4
/* Rings with the word at the address in the argument. */
#define SCENE_LOAD 5
#define SCENE_UNKNOWN_DCR 6

#endif
