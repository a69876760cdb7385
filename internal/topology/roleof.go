package topology

// RoleOf is the role that a map shows for a device outside the fabric: by the word that a file gives for
// it, or else by a token in its name. It is empty if neither tells.
func RoleOf(name, word string) string {
	n := Node{Level: inventoryLevel(word), key: nameKey(name)}
	if layer := n.Layer(); n.Level == NoLevel && layer != Other {
		return roles[layer]
	}
	return n.Role()
}
