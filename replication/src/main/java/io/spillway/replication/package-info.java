/**
 * A node of a cluster. Only the leader runs a broker, whose appends Apache Ratis puts on a majority
 * of disks. Followers run the store alone. {@link io.spillway.replication.ClusterNode} is the way
 * in.
 */
@NullMarked
package io.spillway.replication;

import org.jspecify.annotations.NullMarked;
