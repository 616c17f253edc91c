package builtins

import (
	"fmt"
	"strconv"

	"gocl/compiler/ir"
	"gocl/compiler/printf"
)

// maxInlinedPrintfs bounds the copies of one recordWriter. Printing gains nothing from them, and building takes longer.
const maxInlinedPrintfs = 16

type recordWriter struct {
	*ir.Function
	calls int
}

// printf calls a function that writes one record, as package printf lays it out. Calls with the same types share it.
func (c *call) printf() *ir.Value {
	if c.name != "printf" {
		return nil
	}
	key := fmt.Sprint(c.params)
	if w := c.linker.recordWriters[key]; w != nil {
		if w.calls++; w.calls > maxInlinedPrintfs {
			w.Hints |= ir.NoInline
		}
		return c.Call(w.Function, c.args...)
	}
	types := make([]ir.Type, len(c.args))
	for i, arg := range c.args {
		types[i] = arg.Type
	}
	f := ir.NewFunction("printf."+strconv.Itoa(len(c.linker.module.Functions)), ir.I32, types...)
	c.linker.addFunction(f)
	c.linker.recordWriters[key] = &recordWriter{f, 1}
	body := call{Builder: ir.At(f.NewBlock()), linker: c.linker, params: c.params, args: f.Params}
	body.writeRecord()
	return c.Call(f, c.args...)
}

// printedItem is an argument as its record will hold it.
type printedItem struct {
	tag, value *ir.Value
	// size is that of the payload, and room that of the whole item.
	size, room *ir.Value
	// text and textSize are set if the argument may be a string, which then overwrites value.
	text, textSize *ir.Value
}

func (c *call) writeRecord() {
	const tagSize = 8
	items, total := make([]printedItem, len(c.args)), c.Int(ir.I64, tagSize)
	for i := range items {
		item := c.printedItem(i)
		item.room = c.BinaryInt(ir.OpAnd, c.BinaryInt(ir.OpAdd, item.size, tagSize+7), -8)
		items[i], total = item, c.Binary(ir.OpAdd, total, item.room)
	}
	buffer := c.query(ir.QueryPrintfBuffer, 0)
	header := operand{Scalar(ULong).PointerIn(ir.Global), buffer}
	offset := c.invoke("__gocl_printf_claim", ir.I64, header, operand{Scalar(ULong), total})
	fits, full := c.NewBlock(), c.NewBlock()
	c.Branch(c.BinaryInt(ir.OpLtS, offset, 0), full, fits)
	ir.At(full).Return(c.Int(ir.I32, -1))

	c.Block = fits
	at := c.Address(buffer, offset, 1, printf.HeaderSize)
	for _, item := range items {
		c.store(at, c.Binary(ir.OpOr, item.tag, c.BinaryInt(ir.OpShl, item.size, 32)))
		// For an empty string this runs into the next tag, which is written later.
		payload := c.Offset(at, tagSize)
		c.store(payload, item.value)
		if item.text != nil {
			c.Emit(ir.OpMemCopy, ir.Void, payload, item.text, item.textSize).Align = 1
		}
		at = c.Address(at, item.room, 1, 0)
	}
	c.store(at, c.Const(ir.I64, printf.Tag(printf.End, 0)))
	c.Return(c.Int(ir.I32, 0))
}

func (c *call) printedItem(i int) printedItem {
	t, item := c.params[i], printedItem{value: c.args[i]}
	class := printf.Integer
	switch {
	case t.Pointer:
		item.value = c.Emit(ir.OpPtrToInt, ir.I64, item.value)
	case t.Kind.isFloat():
		class = printf.Float
	case t.Lanes == 1 && t.Kind < Int:
		item.value = c.Convert(extension(t.Kind), ir.I32, item.value)
	}
	item.tag = c.Const(ir.I64, printf.Tag(class, item.value.Type.Elem().Size()))
	item.size = c.Int(ir.I64, int64(item.value.Type.Size()))
	if !t.Pointer {
		return item
	}
	characters := Scalar(Char).PointerIn(ir.Generic)
	format, text := operand{characters, c.generic(0).value}, operand{characters, c.generic(i).value}
	length := c.invoke("__gocl_printf_length", ir.I64, format, operand{Scalar(Int), c.Int(ir.I32, int64(i))}, text)
	isString := c.Binary(ir.OpLeS, c.Int(ir.I64, 0), length)
	item.tag = c.Select(isString, c.Const(ir.I64, printf.Tag(printf.String, 1)), item.tag)
	item.size = c.Select(isString, length, item.size)
	item.text, item.textSize = text.value, c.BinaryInt(ir.OpMaxS, length, 0)
	return item
}
