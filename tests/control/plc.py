"""A PLC for the tests, on pymodbus. Usage: plc.py PORT VALUE_OF_HOLDING_0.

It prints each write to unit 1 as "write ADDRESS WORD...". Unit 2 is the same memory for the operator, unrecorded.
While holding 90 is 1 it refuses unit 1's writes to holding 0, and while it is 2 it ignores them.
"""

import sys
from importlib import import_module

# Debian's pymodbus, which the linters' environment lacks.
datastore = import_module("pymodbus.datastore")
server = import_module("pymodbus.server")

FAULT = 90
registers = [0] * 100
bits = [0] * 100


class Unit:
    """One view of the memory, with the methods that pymodbus calls."""

    def __init__(self, recorded: bool) -> None:
        self.recorded = recorded

    def faulty(self, function: int, address: int, fault: int) -> bool:
        return (
            self.recorded
            and function in (6, 16)
            and address == 0
            and registers[FAULT] == fault
        )

    def validate(self, function: int, address: int, count: int = 1) -> bool:
        if self.faulty(function, address, 1):
            print("refused", address, flush=True)
            return False
        return address + count <= len(registers)

    def getValues(self, function: int, address: int, count: int = 1) -> list[int]:  # noqa: N802
        return (bits if function in (1, 2, 5, 15) else registers)[
            address : address + count
        ]

    def setValues(self, function: int, address: int, values: list[int]) -> None:  # noqa: N802
        if self.recorded:
            print("write", address, *map(int, values), flush=True)
        if not self.faulty(function, address, 2):
            (bits if function in (5, 15) else registers)[
                address : address + len(values)
            ] = values


registers[0] = int(sys.argv[2])
bits[0] = 1
server.StartTcpServer(
    context=datastore.ModbusServerContext(
        slaves={1: Unit(True), 2: Unit(False)}, single=False
    ),
    address=("127.0.0.1", int(sys.argv[1])),
    allow_reuse_address=True,
)
