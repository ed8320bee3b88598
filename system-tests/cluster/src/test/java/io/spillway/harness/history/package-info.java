/** What the clients did and saw, and the checker that judges it. */
@NullMarked
package io.spillway.harness.history;

import org.jspecify.annotations.NullMarked;
