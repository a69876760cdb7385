package tabular

func Read(data []byte, columns []Column, encoding string) (*Table, error) { panic("not written yet") }
