/**
 * AMQP's frames as bytes. protonj2 encodes and decodes the performatives, after their sizes and
 * nesting have been checked here.
 */
@NullMarked
package io.spillway.protocol.amqp.codec;

import org.jspecify.annotations.NullMarked;
