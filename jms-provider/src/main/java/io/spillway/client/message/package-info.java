/**
 * Messages as JMS objects, and their passage into and out of the one encoding. A received message
 * is a view of its encoded bytes, and decodes each part when that is first asked for. {@link
 * io.spillway.client.message.Messages} is the way in.
 */
@NullMarked
package io.spillway.client.message;

import org.jspecify.annotations.NullMarked;
