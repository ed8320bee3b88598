/**
 * What a server is at the moment: whether it has a broker, why not, and its part in a cluster. The
 * ports and HTTP, which outlive any one broker, both read it here.
 */
@NullMarked
package io.spillway.server.node;

import org.jspecify.annotations.NullMarked;
