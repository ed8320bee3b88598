/** The audit log: who did what, and how it ended, at a rate that no client can raise. */
@NullMarked
package io.spillway.broker.audit;

import org.jspecify.annotations.NullMarked;
