/**
 * What the protocols share whose clients are not Spillway's own. Such a client names a transaction
 * on each request and keeps all that it is sent, and its requests run in order on one executor.
 */
@NullMarked
package io.spillway.protocol.foreign;

import org.jspecify.annotations.NullMarked;
