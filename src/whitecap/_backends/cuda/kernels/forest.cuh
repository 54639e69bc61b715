// Trees of nodes that all threads change at once. A root's entry is negative; any other is a parent.
//
// Only `unite` turns a root into a child, by an atomic. Every other write replaces a parent by another node
// of the same tree, nearer the root. So a stale read costs steps but never misleads, and reads may come from
// L1, which spares L2 a queue at the root of a giant tree.
#pragma once

__device__ inline int swap_if_root(int* entry, int parent) { return atomicCAS(entry, -1, parent); }
__device__ inline long long swap_if_root(long long* entry, long long parent) {
    return atomicCAS(reinterpret_cast<unsigned long long*>(entry), ~0ull, (unsigned long long)parent);
}

// Points a node at its root. Each hop is published, so the threads along a chain double each other's reach.
template <class Node> __device__ Node settle(Node* parents, Node node) {
    Node ancestor = parents[node];
    if (ancestor < 0) return node;
    for (Node next; (next = parents[ancestor]) >= 0; ancestor = next) parents[node] = next;
    return ancestor;
}

// Parents are smaller than their children, so the root is a tree's least node. Only the larger side climbs,
// and it stops where the paths meet.
template <class Node> __device__ void unite(Node* parents, Node one, Node other) {
    while (one != other) {
        const Node high = one < other ? other : one;
        other = one < other ? one : other;
        one = parents[high];
        if (one < 0) {
            one = swap_if_root(parents + high, other);
            if (one < 0) return;
        } else if (one != other) {
            const Node next = parents[one];
            if (next >= 0) parents[high] = one = next;
        }
    }
}
