/** The clients: workers that send and receive in every way, and record it. */
@NullMarked
package io.spillway.harness.traffic;

import org.jspecify.annotations.NullMarked;
