/**
 * An append-only log of opaque, checksummed records in numbered segment files. It merges concurrent
 * appends into one write and one sync, tells a torn tail from corruption, and knows nothing of
 * messages. Start at {@link io.spillway.journal.Journal}.
 */
@NullMarked
package io.spillway.journal;

import org.jspecify.annotations.NullMarked;
