/**
 * Body by pointer: each large body lies in a file of its own, and its messages hold a pointer to
 * it. {@link io.spillway.store.body.BodyStore} is the way in. A file stays while an index has an
 * entry that points to it or the broker holds it, and then the {@code BodyCollector} removes it.
 */
@NullMarked
package io.spillway.store.body;

import org.jspecify.annotations.NullMarked;
