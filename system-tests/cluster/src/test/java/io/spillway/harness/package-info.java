/** Runs a cluster under traffic and seeded faults, and checks what its clients saw. */
@NullMarked
package io.spillway.harness;

import org.jspecify.annotations.NullMarked;
